//! The client for outside MCP servers. It connects anew for each listing and each call, so any node can make one.

use std::sync::Arc;
use std::time::Duration;

use excerpta_foundation::caller::Tenant;
use excerpta_foundation::error::{Kind, describe};
use excerpta_foundation::text::without_nul;
use excerpta_foundation::{Error, Result};
use rmcp::model::{CallToolRequestParams, CallToolResponse, ContentBlock, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::NeverRetry;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use url::Url;

use super::endpoint::{Headers, StoredEndpoint};
use super::{Definition, Outcome};

const MAX_MESSAGE_BYTES: usize = 1 << 20;
const MAX_PAGES: usize = 5;
const LISTING_LIMIT: Duration = Duration::from_secs(20);
/// For telling the server that a call is cancelled, and that the session is over.
const FAREWELL: Duration = Duration::from_millis(500);
const MAX_COMPLAINT_BYTES: usize = 300;

struct Session {
    service: Option<RunningService<RoleClient, ()>>,
    peer: Peer<RoleClient>,
    headers: Headers,
}

pub async fn list(tenant: &Tenant, group_id: &str, endpoint: &StoredEndpoint) -> Result<Vec<Definition>> {
    let listing = async {
        let session = Session::open(tenant, group_id, endpoint).await?;
        let listed = session.peer.list_all_tools_with_max_pages(MAX_PAGES).await;
        listed.map_err(|error| failed("did not list its tools", error, &session.headers))
    };
    let listed = tokio::time::timeout(LISTING_LIMIT, listing).await;
    let listed = listed.map_err(|_| {
        upstream(format!("The server gave no answer within {} s.", LISTING_LIMIT.as_secs()))
    })??;
    let definitions = listed.items.into_iter().map(|tool| Definition {
        name: tool.name.into(),
        description: without_nul(&tool.description.unwrap_or_default()),
        input_schema: Arc::unwrap_or_clone(tool.input_schema),
    });
    Ok(definitions.collect())
}

pub async fn call(
    tenant: &Tenant,
    group_id: &str,
    endpoint: &StoredEndpoint,
    tool: &str,
    arguments: &Value,
) -> Result<Outcome> {
    let session = Session::open(tenant, group_id, endpoint).await?;
    let request = CallToolRequestParams::new(tool.to_owned())
        .with_arguments(arguments.as_object().cloned().unwrap_or_default());
    let answer =
        session.peer.call_tool_once(request).await.map_err(|error| {
            failed("failed the call, or answered with over 1 MiB", error, &session.headers)
        })?;
    let CallToolResponse::Complete(result) = answer else {
        return Err(upstream(
            "The server asked for more than a call's arguments, which Excerpta cannot give.".into(),
        ));
    };
    let mut texts: Vec<String> = result.content.iter().map(text_of).collect();
    texts
        .extend(result.structured_content.filter(|_| result.content.is_empty()).map(|data| data.to_string()));
    Ok(Outcome { is_error: result.is_error == Some(true), ..Outcome::text(texts.join("\n")) })
}

fn text_of(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(block) => block.text.clone(),
        ContentBlock::Resource(block) => block.get_text(),
        ContentBlock::ResourceLink(link) => link.uri.clone(),
        _ => "[An image or a sound is left out.]".into(),
    }
}

impl Session {
    async fn open(tenant: &Tenant, group_id: &str, endpoint: &StoredEndpoint) -> Result<Self> {
        let headers = endpoint.headers(tenant, group_id);
        let headers = headers.ok_or_else(|| {
            upstream("The server's headers were stored under another secret. Enter them again.".into())
        })?;
        let url = Url::parse(&endpoint.url).map_err(anyhow::Error::from)?;
        let client = tenant.app().outbound().client_for(&url);
        let client = client
            .map_err(|_| upstream("The server has an address that is neither public nor allowed.".into()))?;
        let sent =
            headers.iter().filter_map(|(name, value)| Some((name.try_into().ok()?, value.try_into().ok()?)));
        let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
            .custom_headers(sent.collect())
            .max_json_response_size(MAX_MESSAGE_BYTES)
            .max_sse_event_size(MAX_MESSAGE_BYTES)
            .reinit_on_expired_session(false);
        config.retry_config = Arc::new(NeverRetry::default());
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: None,
        };
        let transport = StreamableHttpClientTransport::with_client(client.clone(), config);
        let service = serve_client_with_lifecycle((), transport, lifecycle).await;
        let service = service.map_err(|error| {
            failed("cannot be reached, refuses the headers, or is no MCP server", error, &headers)
        })?;
        Ok(Self { peer: service.peer().clone(), service: Some(service), headers })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Some(mut service) = self.service.take() else { return };
        tokio::spawn(async move {
            tokio::time::sleep(FAREWELL).await;
            service.close_with_timeout(FAREWELL).await.ok();
        });
    }
}

fn upstream(detail: String) -> Error {
    Error::new(Kind::Upstream, "server_failed", detail)
}

/// A server's own words may quote a header, and a library's the URL.
fn failed(what: &str, error: impl std::error::Error + Send + Sync + 'static, headers: &Headers) -> Error {
    let secrets: Vec<&str> =
        headers.values().flat_map(|value| value.split([' ', ';', '='])).filter(|it| it.len() > 6).collect();
    let complaint = without_nul(&describe(&error.into()));
    // The library puts the names of its own types first.
    let words = complaint.rsplit("] error: ").next().unwrap_or_default().split(' ');
    let words = words.map(|word| {
        if word.contains("://") || secrets.iter().any(|it| word.contains(it)) { "…" } else { word }
    });
    let complaint = words.collect::<Vec<_>>().join(" ");
    upstream(format!(
        "The server {what}: {}.",
        complaint[..complaint.floor_char_boundary(MAX_COMPLAINT_BYTES)].trim_end_matches('.')
    ))
}
