//! Routes that users and plugins share, where a role or a permission decides.

use std::marker::PhantomData;
use std::ops::Deref;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::{Caller, LeastRole, Permission};
use crate::json::name_of;
use crate::{App, Error, Result};

/// How often a caller is checked while it waits for something slow.
pub const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// What a route asks of its caller, as a type.
pub trait Right {
    fn check(caller: &Caller) -> Result<()>;
}

/// A role alone admits no plugin.
impl<R: LeastRole> Right for R {
    fn check(caller: &Caller) -> Result<()> {
        match caller {
            Caller::Member(member) => R::check_role(member.role),
            Caller::Plugin(_) => Err(super::user_needed()),
        }
    }
}

impl<A: Right, B: Right> Right for (A, B) {
    fn check(caller: &Caller) -> Result<()> {
        A::check(caller).and_then(|()| B::check(caller))
    }
}

/// Any member, and any plugin.
pub enum Anyone {}

impl Right for Anyone {
    fn check(_: &Caller) -> Result<()> {
        Ok(())
    }
}

/// Any plugin, and no user.
pub enum AnyPlugin {}

impl Right for AnyPlugin {
    fn check(caller: &Caller) -> Result<()> {
        caller.plugin_id().map(drop).ok_or_else(super::plugin_needed)
    }
}

/// Declares rights. Each admits members from a role up, and plugins that hold one of the permissions,
/// or all plugins if it lists none.
#[macro_export]
macro_rules! rights {
    ($($(#[$attribute:meta])* $visibility:vis $name:ident = $role:ident or [$($permission:ident),*];)+) => {$(
        $(#[$attribute])*
        $visibility enum $name {}

        impl $crate::caller::Right for $name {
            fn check(caller: &$crate::caller::Caller) -> $crate::Result<()> {
                caller.require::<$crate::caller::$role>(&[$($crate::caller::Permission::$permission),*])
            }
        }
    )+};
}

rights! {
    /// Beyond a plugin's own excerpts and the notes that it made from them.
    pub ReadAllMaterials = Viewer or [MaterialsRead];
    pub ReadCards = Viewer or [FlashcardsRead, FlashcardsManage];
    pub CreateCards = Editor or [FlashcardsWrite];
    pub ManageCards = Editor or [FlashcardsManage];
    pub GenerateCards = Viewer or [FlashcardGeneration];
}

impl Caller {
    pub fn require<R: LeastRole>(&self, one_of: &[Permission]) -> Result<()> {
        match (self, one_of.first()) {
            (Self::Member(member), _) => R::check_role(member.role),
            (Self::Plugin(plugin), Some(least))
                if !one_of.iter().any(|it| plugin.permissions.contains(it)) =>
            {
                Err(Error::permission_denied(format!(
                    "The user has not granted this plugin `{}`.",
                    name_of(least)
                )))
            }
            (Self::Plugin(_), _) => Ok(()),
        }
    }

    pub fn may<R: Right>(&self) -> bool {
        R::check(self).is_ok()
    }
}

/// A caller who has the right `R`.
pub struct Allowed<R> {
    caller: Caller,
    right: PhantomData<fn() -> R>,
}

impl<R: Right> Allowed<R> {
    pub fn new(caller: Caller) -> Result<Self> {
        R::check(&caller).map(|()| Self { caller, right: PhantomData })
    }

    /// Checks the token and the right again.
    pub async fn renewed(&self) -> Result<Self> {
        Self::new(self.caller.authenticate_again().await?)
    }

    /// Waits until the caller has lost its token or its right, on any node, and gives the reason.
    /// A check that the database cannot answer is made again.
    pub async fn lost(&self) -> Error {
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            if let Err(reason) = self.renewed().await
                && reason.is_refusal()
            {
                return reason;
            }
        }
    }
}

impl<R> Deref for Allowed<R> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl<R: Right> FromRequestParts<App> for Allowed<R> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Self::new(Caller::from_request_parts(parts, app).await?)
    }
}
