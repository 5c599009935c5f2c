//! Settings. Each is both a flag and an environment variable.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use excerpta_foundation::app::Signup;
use excerpta_foundation::outbound::AllowList;
use tracing::Level;
use url::Url;

use crate::http::Proxies;

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Postgres 15 or later. Without it, a private Postgres runs under the data folder
    #[arg(long, global = true, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,

    /// Holds the private Postgres and the generated secret [default: the platform's data folder]
    #[arg(long, global = true, env = "EXCERPTA_DATA_DIR", value_name = "FOLDER")]
    pub data_dir: Option<PathBuf>,

    /// At least 32 characters, the same on every node [default: generated, and kept in the data folder]
    #[arg(long, global = true, env = "EXCERPTA_SECRET", hide_env_values = true)]
    pub secret: Option<String>,

    /// The secret before this one, whose tokens still work [default: `secret.old` in the data folder]
    #[arg(long, global = true, env = "EXCERPTA_OLD_SECRET", value_name = "SECRET", hide_env_values = true)]
    pub old_secret: Option<String>,

    /// Who may create an account
    #[arg(long, global = true, env = "EXCERPTA_SIGNUP", default_value = "invite", value_parser = signup())]
    pub signup: Signup,

    /// What users' URLs may reach although it is not public, separated by commas
    #[arg(long, global = true, env = "EXCERPTA_OUTBOUND_ALLOW", value_name = "HOST:PORT")]
    pub outbound_allow: Option<AllowList>,

    /// A folder of custom tools for every member. They get all that they declare, even `command`
    #[arg(long, global = true, env = "EXCERPTA_TOOLS_DIR", value_name = "FOLDER")]
    pub tools_dir: Option<PathBuf>,

    /// How long syncs can be undone, and a cursor of the change feed stays good
    #[arg(
        long,
        global = true,
        env = "EXCERPTA_HISTORY_DAYS",
        value_name = "DAYS",
        default_value_t = 90,
        value_parser = clap::value_parser!(u16).range(1..)
    )]
    pub history_days: u16,

    /// The folder of `postgres` and `initdb`, for the private Postgres [default: searched for]
    #[arg(long, global = true, env = "EXCERPTA_POSTGRES_BIN", value_name = "FOLDER")]
    pub postgres_bin: Option<PathBuf>,

    /// The least that is logged: error, warn or info
    #[arg(long, global = true, env = "EXCERPTA_LOG", value_name = "LEVEL", default_value = "info")]
    pub log: Level,

    #[command(flatten)]
    pub network: Network,

    #[command(flatten)]
    pub limits: Limits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
pub struct Network {
    /// The address to serve on
    #[arg(
        long,
        global = true,
        env = "EXCERPTA_LISTEN",
        value_name = "HOST:PORT",
        default_value = "127.0.0.1:8080"
    )]
    pub listen: String,

    /// The start of every link that the service hands out [default: from the listener]
    #[arg(long, global = true, env = "EXCERPTA_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub public_url: Option<String>,

    /// The certificate and its chain, in PEM. With it the listener speaks HTTPS
    #[arg(long, global = true, env = "EXCERPTA_TLS_CERT", value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, global = true, env = "EXCERPTA_TLS_KEY", value_name = "FILE")]
    pub tls_key: Option<PathBuf>,

    /// The proxies that terminate TLS, and whose X-Forwarded-For is believed, separated by commas
    #[arg(long, global = true, env = "EXCERPTA_TRUSTED_PROXIES", value_name = "NETWORKS")]
    pub trusted_proxies: Option<Proxies>,

    /// Where to serve /metrics for Prometheus, with no token [default: nowhere]
    #[arg(long, global = true, env = "EXCERPTA_METRICS_LISTEN", value_name = "HOST:PORT")]
    pub metrics_listen: Option<String>,
}

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// How much a workspace may store
    #[arg(
        long,
        global = true,
        env = "EXCERPTA_WORKSPACE_MEGABYTES",
        value_name = "MB",
        default_value_t = 10_000,
        value_parser = clap::value_parser!(i32).range(1..)
    )]
    pub workspace_megabytes: i32,

    /// Requests a second to this node with one token
    #[arg(long, global = true, env = "EXCERPTA_TOKEN_RATE", value_name = "COUNT", default_value = "10000")]
    pub token_rate: NonZeroU32,

    /// Requests a second to this node from one address with no token
    #[arg(long, global = true, env = "EXCERPTA_ADDRESS_RATE", value_name = "COUNT", default_value = "500")]
    pub address_rate: NonZeroU32,

    /// Requests under way on this node. One user, workspace or address may have an eighth of them
    #[arg(long, global = true, env = "EXCERPTA_MAX_REQUESTS", value_name = "COUNT", default_value = "4096")]
    pub max_requests: NonZeroUsize,

    /// How long a statement may run, or a transaction stand idle. 0 is no limit
    #[arg(
        long,
        global = true,
        env = "EXCERPTA_STATEMENT_SECONDS",
        value_name = "SECONDS",
        default_value_t = 120,
        value_parser = clap::value_parser!(u32).range(..=86_400)
    )]
    pub statement_seconds: u32,
}

/// A variable that is set but empty counts as absent.
impl Settings {
    pub fn given_database(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.is_empty())
    }

    pub fn given_secret(&self) -> Option<&str> {
        self.secret.as_deref().filter(|secret| !secret.is_empty())
    }
}

fn signup() -> impl TypedValueParser<Value = Signup> {
    PossibleValuesParser::new(["invite", "open"])
        .map(|name| if name == "open" { Signup::Open } else { Signup::ByInvitation })
}

fn public_url(text: &str) -> Result<String, &'static str> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none())
        .map(|url| url.as_str().trim_end_matches('/').to_owned())
        .ok_or("it must be an http or https URL with no query, such as https://excerpta.example.com")
}
