//! The pages of an export, and the one image that is made of them. A frame that is a polygon is cut out onto a place
//! of its own, since its rectangle may hold parts of its neighbours.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::RgbaImage;
use indexmap::{IndexMap, IndexSet};

use super::json::{self, Export, Frame, blame};
use super::{Cell, stem};
use crate::core::asset::{Asset, Loader};
use crate::core::data::{DataError, Diagnostic, Severity};
use crate::core::pack::{Found, clean_path, path_key};
use crate::systems::image::Image;

/// The most pixels in the boxes around all triangles of a sheet.
const MAX_CUT: f32 = 1e9;

pub(super) struct Page<'a> {
    pub file: Found<'a>,
    pub frames: Vec<Frame>,
    pub scale: f32,
    image: Arc<Image>,
    /// Of each frame, on this page.
    cells: Vec<Cell>,
}

/// A file's own pages, and then those of the files that it names.
pub(super) struct Pages<'a> {
    pub list: Vec<Page<'a>>,
    /// Of the first file, without its frames and with the `animations` of all.
    pub export: Export,
}

/// A part of a page that moves as one.
#[derive(Clone, Copy)]
struct Block<'a> {
    page: &'a Page<'a>,
    corner: UVec2,
    size: UVec2,
    polygon: Option<&'a Frame>,
}

/// The image of a multipack, which the sheets of all its pages share.
struct Shared {
    files: Vec<String>,
    image: Arc<Image>,
}

impl Asset for Shared {
    const KIND: &'static str = "multipack";
    const EXTENSIONS: &'static [&'static str] = &["json"];
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let pages = Pages::read(loader, loader.file(), None)?;
        let image = pages.join(None, false)?.0;
        Image::reserve(loader, image.size()).map(|()| Shared { files: pages.files(), image })
    }
}

impl<'a> Pages<'a> {
    /// `image` takes the place of the first page's.
    pub(crate) fn read(
        loader: &Loader<'a>,
        file: Found<'a>,
        image: Option<Arc<Image>>,
    ) -> Result<Pages<'a>, Diagnostic> {
        let mut export = json::parse(file)?;
        let mut pages = Pages { list: Page::all(loader, file, &mut export, image)?, export };
        for name in IndexSet::<String>::from_iter(std::mem::take(&mut pages.export.meta.related_multi_packs)) {
            let related = clean_path(folder(file), &name).and_then(|path| loader.read(&path));
            let added = related.map_err(|error| blame(file, &name, error)).and_then(|it| pages.add(loader, it));
            if let Err(diagnostic) = added {
                let message = format!("{}; the page \"{name}\" is left out of {}", diagnostic.message, file.file.path);
                loader.report(Diagnostic { severity: Severity::Warning, message, ..diagnostic });
            }
        }
        let scale = pages.list[0].scale;
        match pages.list.iter().find(|page| page.scale != scale) {
            Some(page) => {
                Err(blame(page.file, "scale", DataError::new(format!("expected {scale}, as on the first page"))))
            }
            None => Ok(pages),
        }
    }

    fn add(&mut self, loader: &Loader<'a>, file: Found<'a>) -> Result<(), Diagnostic> {
        if self.list.iter().all(|page| page.file.file.path != file.file.path) {
            let mut export = json::parse(file)?;
            self.list.extend(Page::all(loader, file, &mut export, None)?);
            // Each page may repeat them.
            export.animations.retain(|animation| !self.export.animations.contains(animation));
            self.export.animations.extend(export.animations);
        }
        Ok(())
    }

    /// Leaves only the pages of the first file. Returns whether there were others.
    pub(crate) fn drop_related(&mut self) -> bool {
        let (own, before) = (self.list[0].file.file, self.list.len());
        self.list.retain(|page| page.file.file.path == own.path);
        self.list.len() < before
    }

    fn files(&self) -> Vec<String> {
        let files = std::collections::BTreeSet::from_iter(self.list.iter().map(|page| path_key(&page.file.file.path)));
        files.into_iter().collect()
    }

    /// The image, and each frame's cell on it. With a `loader`, the image may be shared. If `keeps_first`, all of the
    /// first page stays where it is.
    pub(crate) fn join(
        &self,
        loader: Option<&Loader>,
        keeps_first: bool,
    ) -> Result<(Arc<Image>, Vec<Cell>), Diagnostic> {
        if let [page] = &self.list[..]
            && !page.frames.iter().any(Frame::is_polygon)
        {
            return Ok((page.image.clone(), page.cells.clone()));
        }
        let (mut blocks, mut homes) = (IndexMap::new(), Vec::new());
        for (index, page) in self.list.iter().enumerate() {
            let whole = Block { page, corner: UVec2::ZERO, size: page.image.size(), polygon: None };
            if index == 0 && keeps_first {
                blocks.insert((index, None), whole);
            }
            for (frame, cell) in page.frames.iter().zip(&page.cells) {
                let cut = Block { corner: cell.corner, size: cell.covered(), polygon: Some(frame), ..whole };
                let shape =
                    || (cut.corner, cut.size, Vec::from_iter(frame.corners().flatten().map(|it| it.as_ivec2())));
                let entry = blocks.entry((index, frame.is_polygon().then(shape)));
                homes.push((entry.index(), *cell));
                entry.or_insert(if frame.is_polygon() { cut } else { whole });
            }
        }
        let blocks = Vec::from_iter(blocks.into_values());
        let too_large = |what: String| blame(self.list[0].file, "frames", DataError::new(what));
        let (places, size) = lay_out(&blocks, keeps_first).ok_or_else(|| {
            too_large(format!("these pages do not fit on one image of {0} by {0} pixels", Image::MAX_SIDE))
        })?;
        let triangles = blocks.iter().filter_map(|block| block.polygon).flat_map(Frame::corners);
        if triangles.map(|[a, b, c]| (a.max(b).max(c) - a.min(b).min(c) + 32.0).element_product()).sum::<f32>()
            > MAX_CUT
        {
            return Err(too_large(format!("the triangles of a sheet may span {MAX_CUT} pixels in all")));
        }
        loader.map_or(Ok(()), |loader| Image::reserve(loader, size))?;
        let files = self.files();
        let shared =
            loader.filter(|_| files.len() > 1 && !keeps_first).and_then(|it| it.asset::<Shared>(&files[0]).ok());
        let image = shared.filter(|it| it.files == files).map(|it| it.image.clone()).unwrap_or_else(|| {
            let mut pixels = RgbaImage::new(size.x, size.y);
            blocks.iter().zip(&places).for_each(|(block, place)| block.draw(&mut pixels, *place));
            Arc::new(Image::from(pixels))
        });
        let moved =
            |(home, cell): (usize, Cell)| Cell { corner: cell.corner - blocks[home].corner + places[home], ..cell };
        Ok((image, homes.into_iter().map(moved).collect()))
    }
}

impl<'a> Page<'a> {
    fn all(
        loader: &Loader,
        file: Found<'a>,
        export: &mut Export,
        mut image: Option<Arc<Image>>,
    ) -> Result<Vec<Page<'a>>, Diagnostic> {
        let page = |json::Texture { image: name, scale, frames }| {
            let image = image.take().map_or_else(|| find_image(loader, file, &name), Ok);
            let image = image.map_err(|error| blame(file, "image", error))?;
            let cell = |frame: &Frame| frame.cell(image.size()).map_err(|error| blame(file, &frame.filename, error));
            Ok(Page { cells: frames.iter().map(cell).collect::<Result<_, _>>()?, file, frames, scale: scale.0, image })
        };
        export.take_textures().into_iter().map(page).collect()
    }
}

fn folder<'a>(file: Found<'a>) -> &'a str {
    file.file.path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Exporters write the path that the image had on the artist's machine, so its bare name and the JSON's own are
/// tried too.
fn find_image(loader: &Loader, json: Found, named: &str) -> Result<Arc<Image>, DataError> {
    let [bare, file] = [named, &json.file.path].map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
    let tried = [named.to_owned(), bare.to_owned(), format!("{}.png", stem(file)), format!("{}.png", stem(stem(file)))];
    let mut paths = tried.iter().filter_map(|name| clean_path(folder(json), name).ok());
    let path = paths.find(|path| loader.read(path).is_ok());
    loader.asset(
        &path.ok_or_else(|| DataError::new(format!("neither \"{bare}\" nor \"{}\" is beside this file", tried[2])))?,
    )
}

/// Puts the blocks in rows, the tallest first, and gives their places and the size of it all. The result does not
/// depend on which page's file was read first.
fn lay_out(blocks: &[Block], keeps_first: bool) -> Option<(Vec<UVec2>, UVec2)> {
    let mut order = Vec::from_iter(0..blocks.len());
    let rank = |index: &usize| (Reverse(blocks[*index].size.y), &blocks[*index].page.file.file.path);
    order[usize::from(keeps_first)..].sort_by_key(rank);
    let area: u64 = blocks.iter().map(|block| u64::from(block.size.element_product())).sum();
    let square = area.isqrt().min(Image::MAX_SIDE.into()) as u32;
    [square, Image::MAX_SIDE].into_iter().find_map(|width| {
        let (mut places, mut at, mut size) = (vec![UVec2::ZERO; blocks.len()], UVec2::ZERO, UVec2::ONE);
        for &index in &order {
            if at.x > 0 && at.x + blocks[index].size.x > width {
                at = UVec2::new(0, size.y);
            }
            size = Some(size.max(at + blocks[index].size)).filter(|size| size.y <= Image::MAX_SIDE)?;
            places[index] = at;
            at.x += blocks[index].size.x;
        }
        Some((places, size))
    })
}

impl Block<'_> {
    fn draw(&self, onto: &mut RgbaImage, place: UVec2) {
        let (page, width) = (&self.page.image.pixels, onto.width());
        let onto: &mut [u8] = onto;
        let mut copy = |y: u32, left: u32, right: u32| {
            let (to, length) = (UVec2::new(left, y) - self.corner + place, 4 * (right - left) as usize);
            let row = &page.as_raw()[4 * (y * page.width() + left) as usize..][..length];
            onto[4 * (to.y * width + to.x) as usize..][..length].copy_from_slice(row);
        };
        let (low, high) = (self.corner, self.corner + self.size);
        let Some(frame) = self.polygon else { return (low.y..high.y).for_each(|y| copy(y, low.x, high.x)) };
        for [a, b, c] in frame.corners() {
            for y in (a.y.min(b.y).min(c.y) as u32).max(low.y)..(a.y.max(b.y).max(c.y).ceil() as u32).min(high.y) {
                // A pixel belongs to a triangle if its middle does.
                let middle = y as f32 + 0.5;
                let cross = |(p, q): (Vec2, Vec2)| {
                    ((p.y <= middle) != (q.y <= middle)).then(|| p.x + (middle - p.y) * (q.x - p.x) / (q.y - p.y))
                };
                let crossings = || [(a, b), (b, c), (c, a)].into_iter().filter_map(cross);
                let left = ((crossings().fold(f32::MAX, f32::min) - 0.501).ceil() as u32).max(low.x);
                let right = ((crossings().fold(f32::MIN, f32::max) + 0.501).floor() as u32).min(high.x);
                if left < right {
                    copy(y, left, right);
                }
            }
        }
    }
}
