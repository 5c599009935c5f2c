//! Each member's AI models: where they are, how to ask them, and how much of them a plugin may spend.
//! It uses only `foundation`.

mod assignments;
mod chat;
mod conversing;
mod quotas;
mod rotation;

use excerpta_foundation::App;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::assignments::Purpose;
pub use self::chat::{Model, Question};
pub use self::conversing::Piece;
pub use self::rotation::reseal_keys;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(assignments::list))
        .routes(routes!(assignments::assign, assignments::unassign))
        .routes(routes!(quotas::list))
        .routes(routes!(quotas::set))
}
