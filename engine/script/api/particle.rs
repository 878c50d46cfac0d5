use super::Api;

pub(super) fn bind(_api: &mut Api) {}
