//! Memory from the system, and which of its pages have been written.
//!
//! Linux lists those since 6.7, with no signal and no thread: `userfaultfd` takes a page's protection away as it is
//! first written, and `PAGEMAP_SCAN` finds the pages that have none. Without that, all count as written.

pub(super) use system::Mapping;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod system {
    use std::cell::OnceCell;
    use std::fs::File;
    use std::ops::Range;
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
    use std::sync::LazyLock;

    // From `linux/userfaultfd.h` and `linux/fs.h`. Each request takes a structure of 64-bit words.
    const UFFD_USER_MODE_ONLY: libc::c_int = 1;
    const UFFD_API: u64 = 0xaa;
    const UFFD_FEATURE_WP_UNPOPULATED: u64 = 1 << 13;
    const UFFD_FEATURE_WP_ASYNC: u64 = 1 << 15;
    const UFFDIO_API: u32 = 0xc018_aa3f;
    const UFFDIO_REGISTER: u32 = 0xc020_aa00;
    const UFFDIO_REGISTER_MODE_WP: u64 = 2;
    const UFFDIO_WRITEPROTECT: u32 = 0xc018_aa06;
    const UFFDIO_WRITEPROTECT_MODE_WP: u64 = 1;
    const PAGEMAP_SCAN: u32 = 0xc060_6610;
    const PM_SCAN_CHECK_WPASYNC: u64 = 2;
    const PAGE_IS_WRITTEN: u64 = 2;

    struct Watcher {
        faults: OwnedFd,
        pages: File,
        /// Both are of this process, and say nothing of a fork of it.
        process: u32,
    }

    static WATCHER: LazyLock<Option<Watcher>> = LazyLock::new(|| {
        if std::env::var_os("TALLOW_WATCH_PAGES").is_some_and(|it| it == "0") {
            return None;
        }
        // SAFETY: these calls take no pointer, but for the request's own structure; and the descriptor is new.
        unsafe {
            (libc::sysconf(libc::_SC_PAGESIZE) <= super::super::CHUNK as libc::c_long).then_some(())?;
            let faults = libc::syscall(libc::SYS_userfaultfd, libc::O_CLOEXEC | UFFD_USER_MODE_ONLY);
            let faults = OwnedFd::from_raw_fd(i32::try_from(faults).ok().filter(|it| *it >= 0)?);
            ask(&faults, UFFDIO_API, &mut [UFFD_API, UFFD_FEATURE_WP_ASYNC | UFFD_FEATURE_WP_UNPOPULATED, 0])?;
            Some(Watcher { faults, pages: File::open("/proc/self/pagemap").ok()?, process: std::process::id() })
        }
    });

    /// # Safety
    /// `words` must be the structure that the request takes.
    unsafe fn ask(file: &impl AsRawFd, request: u32, words: &mut [u64]) -> Option<usize> {
        // SAFETY: the caller's.
        usize::try_from(unsafe { libc::ioctl(file.as_raw_fd(), request as _, words.as_mut_ptr()) }).ok()
    }

    pub(in super::super) struct Mapping {
        start: *mut libc::c_void,
        length: usize,
        is_registered: OnceCell<bool>,
    }

    impl Mapping {
        /// Of zeros.
        pub(in super::super) fn new(length: usize) -> Option<Mapping> {
            let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            // SAFETY: the system chooses the place, and the advice changes no contents.
            unsafe {
                let start = libc::mmap(std::ptr::null_mut(), length, access, kind, -1, 0);
                (start != libc::MAP_FAILED).then(|| {
                    libc::madvise(start, length, libc::MADV_HUGEPAGE);
                    Mapping { start, length, is_registered: OnceCell::new() }
                })
            }
        }

        pub(in super::super) fn start(&self) -> usize {
            self.start.expose_provenance()
        }

        fn watcher(&self) -> Option<&'static Watcher> {
            let watcher = WATCHER.as_ref().filter(|watcher| watcher.process == std::process::id())?;
            let mut range = [self.start() as u64, self.length as u64, UFFDIO_REGISTER_MODE_WP, 0];
            // SAFETY: that is its structure, and the range is this mapping.
            let register = || unsafe { ask(&watcher.faults, UFFDIO_REGISTER, &mut range) }.is_some();
            self.is_registered.get_or_init(register).then_some(watcher)
        }

        pub(in super::super) fn can_watch(&self) -> bool {
            self.watcher().is_some()
        }

        /// The runs of chunks that may have been written since they were last watched, in order.
        pub(in super::super) fn written(&self, chunk: usize) -> Vec<Range<usize>> {
            self.scan(chunk).unwrap_or_else(|| Vec::from_iter(Some(0..self.length / chunk)))
        }

        fn scan(&self, chunk: usize) -> Option<Vec<Range<usize>>> {
            let (watcher, mut runs) = (self.watcher()?, Vec::<Range<usize>>::new());
            let (mut from, end) = (self.start() as u64, (self.start() + self.length) as u64);
            while from < end {
                // Each is a start, an end and its categories.
                let mut found = [[0u64; 3]; 128];
                let (list, room) = (found.as_mut_ptr().expose_provenance() as u64, found.len() as u64);
                let (flags, wanted) = (PM_SCAN_CHECK_WPASYNC, PAGE_IS_WRITTEN);
                let mut scan = [96, flags, from, end, 0, list, room, 0, 0, wanted, 0, wanted];
                // SAFETY: that is its structure, and the list has that much room.
                let count = unsafe { ask(&watcher.pages, PAGEMAP_SCAN, &mut scan) }?;
                for region in found.get(..count)? {
                    let [first, last] = [region[0], region[1] - 1].map(|at| (at as usize - self.start()) / chunk);
                    match runs.last_mut().filter(|run| run.end >= first) {
                        Some(run) => run.end = run.end.max(last + 1),
                        None => runs.push(first..last + 1),
                    }
                }
                from = Some(scan[4]).filter(|reached| *reached > from)?;
            }
            Some(runs)
        }

        /// Has these bytes count as not written, until they next are. If that fails, they only stay listed.
        pub(in super::super) fn watch(&self, bytes: Range<usize>) {
            let mut range = [(self.start() + bytes.start) as u64, bytes.len() as u64, UFFDIO_WRITEPROTECT_MODE_WP];
            // SAFETY: that is its structure, and the pages can still be written.
            self.watcher().and_then(|watcher| unsafe { ask(&watcher.faults, UFFDIO_WRITEPROTECT, &mut range) });
        }
    }

    impl Drop for Mapping {
        fn drop(&mut self) {
            // SAFETY: no heap or image has a block in it any more.
            unsafe { libc::munmap(self.start, self.length) };
        }
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    use std::alloc::{self, Layout};
    use std::ops::Range;

    pub(in super::super) struct Mapping(*mut u8, Layout);

    impl Mapping {
        /// Of zeros. `length` is never 0.
        pub(in super::super) fn new(length: usize) -> Option<Mapping> {
            let layout = Layout::from_size_align(length, 16).ok().filter(|layout| layout.size() > 0)?;
            // SAFETY: its size is not 0.
            let start = unsafe { alloc::alloc_zeroed(layout) };
            (!start.is_null()).then(|| Mapping(start, layout))
        }

        pub(in super::super) fn start(&self) -> usize {
            self.0.expose_provenance()
        }

        pub(in super::super) fn written(&self, chunk: usize) -> Vec<Range<usize>> {
            Vec::from_iter(Some(0..self.1.size() / chunk))
        }

        pub(in super::super) fn can_watch(&self) -> bool {
            false
        }

        pub(in super::super) fn watch(&self, _: Range<usize>) {}
    }

    impl Drop for Mapping {
        fn drop(&mut self) {
            // SAFETY: it was allocated so, and no heap or image has a block in it any more.
            unsafe { alloc::dealloc(self.0, self.1) };
        }
    }
}
