//! The one list of every component and asset type.

use std::sync::LazyLock;

use crate::asset::{Asset, AssetType};
use crate::world::{Component, ComponentType};

#[derive(Default)]
pub struct Registry {
    pub components: Vec<ComponentType>,
    pub assets: Vec<AssetType>,
}

impl Registry {
    pub fn get() -> &'static Registry {
        static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry::default();
            crate::content::declare(&mut registry);
            crate::physics::declare(&mut registry);
            crate::render::declare(&mut registry);
            crate::light::declare(&mut registry);
            crate::model::declare(&mut registry);
            crate::sprite::declare(&mut registry);
            crate::particle::declare(&mut registry);
            crate::audio::declare(&mut registry);
            crate::ui::declare(&mut registry);
            registry
        });
        &REGISTRY
    }

    pub fn component(&self, name: &str) -> Option<&ComponentType> {
        self.components.iter().find(|component| component.name == name)
    }

    pub(crate) fn add_component<T: Component>(&mut self) {
        self.components.push(ComponentType::of::<T>());
    }

    pub(crate) fn add_asset<T: Asset>(&mut self) {
        self.assets.push(AssetType::of::<T>());
    }
}
