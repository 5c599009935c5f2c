//! HTTP for this crate's operations. Each handler's doc comment is its text in the API reference.

mod client_tokens;
mod conversations;
mod custom_tools;
mod group_view;
mod playground;
mod plugin_tools;
mod renderers;
mod tool_groups;

use axum::Extension;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use excerpta_foundation::caller::{Allowed, Viewer};
use excerpta_foundation::language::Language;
use excerpta_foundation::{App, Error, Result};
use excerpta_materials::actions::Actions;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::tools::built_in::Context;

pub fn routes(actions: Actions) -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(conversations::create, conversations::list))
        .routes(routes!(conversations::get, conversations::rename, conversations::delete))
        .routes(routes!(conversations::list_events))
        .routes(routes!(conversations::stream))
        .routes(routes!(conversations::send))
        .routes(routes!(conversations::cancel))
        .routes(routes!(conversations::decide))
        .routes(routes!(playground::run))
        .layer(Extension(actions))
        .routes(routes!(playground::keep, playground::list))
        .routes(routes!(playground::forget))
        .routes(routes!(custom_tools::inspect))
        .routes(routes!(custom_tools::install))
        .routes(routes!(custom_tools::get, custom_tools::remove))
        .routes(routes!(tool_groups::list, tool_groups::add_server))
        .routes(routes!(tool_groups::switch_group, tool_groups::remove))
        .routes(routes!(tool_groups::switch_tool))
        .routes(routes!(tool_groups::set_server))
        .routes(routes!(tool_groups::reconnect))
        .routes(routes!(renderers::list))
        .routes(routes!(client_tokens::create, client_tokens::list))
        .routes(routes!(client_tokens::revoke))
        .routes(routes!(plugin_tools::register, plugin_tools::unregister))
        .routes(routes!(plugin_tools::stream_calls))
        .routes(routes!(plugin_tools::answer))
        .routes(routes!(renderers::register, renderers::unregister))
}

/// Any member.
impl FromRequestParts<App> for Context {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let caller = (*Allowed::<Viewer>::from_request_parts(parts, app).await?).clone();
        let Extension(actions) =
            Extension::from_request_parts(parts, app).await.map_err(anyhow::Error::from)?;
        let Ok(language) = Language::from_request_parts(parts, app).await;
        Ok(Self { caller, actions, language })
    }
}
