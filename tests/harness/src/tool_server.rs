//! An outside MCP server, which wants [`TOOL_SERVER_KEY`].

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::IntoResponse;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

pub const TOOL_SERVER_KEY: &str = "Bearer the-key-of-the-server";
/// For each call of `hang`: its `text`, and then that with ` cancelled`.
pub static HANGING: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Tools;

pub fn routes() -> Router {
    let service = StreamableHttpService::new(
        || Ok(Tools),
        Arc::new(LocalSessionManager::default()),
        StreamableHttpServerConfig::default(),
    );
    let check = async |request: Request, next: Next| match request.headers().get("Authorization") {
        Some(key) if key == TOOL_SERVER_KEY => next.run(request).await,
        other => (StatusCode::FORBIDDEN, format!("{other:?} is not the key")).into_response(),
    };
    Router::new().route_service("/mcp", service).layer(middleware::from_fn(check))
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        let mut tools = ["echo", "fail", "flood", "hang", "no such name"]
            .map(|name| json!({"name": name, "inputSchema": schema}));
        tools[0]["annotations"] = json!({"readOnlyHint": true});
        Ok(ListToolsResult::with_all_items(serde_json::from_value(json!(tools)).unwrap()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let text = json!(request.arguments)["text"].as_str().unwrap_or_default().to_owned();
        let answer = match &*request.name {
            "echo" => text,
            "flood" => "x".repeat(5 << 20),
            "hang" => {
                HANGING.lock().unwrap().push(text.clone());
                context.ct.cancelled().await;
                HANGING.lock().unwrap().push(text + " cancelled");
                String::new()
            }
            _ => return Err(ErrorData::internal_error("it broke", None)),
        };
        Ok(CallToolResult::success(vec![ContentBlock::text(answer)]).into())
    }
}
