//! Plugins: the center where they are published, their installations and tokens, the device flow and their
//! storage. It uses `foundation`, and `search` for the catalog.

mod center;
mod device;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod installations;
mod manifest;
mod renderer;
mod storage;
mod tokens;

use excerpta_foundation::App;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::center::{catalog, publishing, publishing_tokens, submissions};
pub use crate::device::{DEVICE_PAGE_PATH, forget_old_device_requests, oauth_routes};
pub use crate::installations::Origin;
pub use crate::manifest::{PluginId, PluginPath};
pub use crate::storage::erase_storage;
pub use crate::tokens::{IssuedToken, NewToken, Token, TokenName, TokenPath};

/// For tools that check a package before it is sent.
#[derive(OpenApi)]
#[openapi(components(schemas(center::PackageManifest)))]
struct Components;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(Components::openapi())
        .routes(routes!(storage::list))
        .routes(routes!(storage::put, storage::get, storage::delete))
        .routes(routes!(installations::install::install, installations::list))
        .routes(routes!(installations::get, installations::change::update, installations::uninstall))
        .routes(routes!(installations::get_own))
        .routes(routes!(renderer::get, renderer::put))
        .routes(routes!(tokens::create, tokens::list))
        .routes(routes!(tokens::revoke))
        .routes(routes!(device::approval::get, device::approval::deny))
        .routes(routes!(device::approval::approve))
        .routes(routes!(catalog::search))
        .routes(routes!(catalog::get))
        .routes(routes!(catalog::contents))
        .routes(routes!(catalog::download))
        .routes(routes!(publishing::publish, submissions::list_own))
        .routes(routes!(submissions::get, submissions::withdraw_version))
        .routes(routes!(submissions::download))
        .routes(routes!(submissions::withdraw_plugin))
        .routes(routes!(submissions::list_pending))
        .routes(routes!(submissions::review))
        .routes(routes!(publishing_tokens::create, publishing_tokens::list))
        .routes(routes!(publishing_tokens::revoke))
}
