//! The one list of every component and asset type.

use std::sync::LazyLock;

use crate::core::asset::{Asset, AssetType};
use crate::core::world::{Component, ComponentType};

#[derive(Default)]
pub struct Registry {
    pub components: Vec<ComponentType>,
    pub assets: Vec<AssetType>,
}

impl Registry {
    pub fn get() -> &'static Registry {
        static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry::default();
            crate::core::content::declare(&mut registry);
            crate::systems::physics::declare(&mut registry);
            crate::present::render::declare(&mut registry);
            crate::systems::light::declare(&mut registry);
            crate::systems::model::declare(&mut registry);
            crate::systems::sprite::declare(&mut registry);
            crate::present::particle::declare(&mut registry);
            crate::present::audio::declare(&mut registry);
            crate::systems::ui::declare(&mut registry);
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
