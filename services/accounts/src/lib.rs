//! Users, their sessions, workspaces, members and invitations. It uses only `foundation`.

mod admission;
mod audit;
mod deletion;
mod invitations;
mod me;
mod members;
mod password;
mod sessions;
mod sign_up;
pub mod site;
mod throttle;
mod user;
mod workspaces;

use excerpta_foundation::App;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use crate::invitations::{JOIN_PATH, link_for};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(admission::describe_site))
        .routes(routes!(admission::preview))
        .routes(routes!(sign_up::create_account))
        .routes(routes!(sessions::sign_in, sessions::list))
        .routes(routes!(sessions::sign_out))
        .routes(routes!(sessions::keep_in_cookie))
        .routes(routes!(sessions::revoke))
        .routes(routes!(me::describe))
        .routes(routes!(me::change_password))
        .routes(routes!(deletion::delete_account))
        .routes(routes!(workspaces::create, workspaces::list))
        .routes(routes!(workspaces::rename, deletion::delete_workspace))
        .routes(routes!(workspaces::usage))
        .routes(routes!(members::list))
        .routes(routes!(members::change_role, members::remove))
        .routes(routes!(invitations::create, invitations::list))
        .routes(routes!(invitations::revoke))
        .routes(routes!(invitations::accept))
        .routes(routes!(audit::list))
}
