import { words } from "../language/words";

export const t = words({
  intro: [
    "What your model, and your MCP clients, can call. The switches are yours alone. In a conversation, a tool that writes or is not built in asks you first.",
    "你的模型和 MCP 客户端可以调用的工具。这些开关只对你生效。在对话中，会写入内容的工具和非内置工具都会先征求你的同意。",
  ],
  builtIn: ["Built in", "内置工具"],
  from: (plugin: string) => [`From ${plugin}`, `来自 ${plugin}`],
  ownServer: ["Your own server", "你自己的服务器"],
  use: (name: string) => [`Use ${name}`, `启用 ${name}`],
  asksFirst: ["Asks first", "先询问"],
  alwaysAllowed: ["Always allowed", "始终允许"],
  confirmation: (name: string) => [`Confirmation of ${name}`, `${name} 的确认方式`],
  writeTool: ["Write a tool", "编写工具"],
  open: (name: string) => [`Open ${name} in the playground`, `在调试台中打开 ${name}`],
  shadowed: ["Hidden by one above", "被上方的同名工具覆盖"],
  log: ["Log", "日志"],
  reconnect: ["Reconnect", "重新连接"],
  disconnectedText: ["Its tools are away until the plugin runs again.", "插件重新运行后，这些工具才可用。"],
  editServer: ["URL and headers", "地址和请求头"],
  addServer: ["Add an MCP server", "添加 MCP 服务器"],
  add: ["Add", "添加"],
  url: ["URL", "地址"],
  headers: ["Headers", "请求头"],
  headersHint: [
    "One on each line, as Name: value. They are stored encrypted, and never shown again.",
    "每行一个，格式为“名称: 值”。加密保存，之后不再显示。",
  ],
  headersAgain: [
    "The stored headers are never shown. Enter them again, or they are removed.",
    "已保存的请求头不会显示。请重新输入，否则将被清除。",
  ],
  removeTitle: (name: string) => [`Remove ${name}?`, `移除“${name}”？`],
  removeOwn: ["Its URL and headers are forgotten.", "它的地址和请求头将被清除。"],
  removePlugins: [
    "Its plugin can offer it again. To keep it away, switch it off.",
    "插件可以再次提供这些工具。如果不想使用，请将其关闭。",
  ],
  clients: ["MCP clients", "MCP 客户端"],
  clientsText: [
    "Give another AI app these tools, with this URL and a token.",
    "用这个地址和令牌，让其他 AI 应用使用这些工具。",
  ],
  access: ["It may", "权限"],
  read: ["Only read", "只读"],
  write: ["Also write, and call plugins and servers", "还可写入，并调用插件和服务器"],
  configuration: ["For a client’s settings", "客户端配置"],
});

export const places = words({
  site: ["This site’s tools", "本站的工具"],
  workspace: ["This workspace’s tools", "此工作区的工具"],
  user: ["Your own tools", "你自己的工具"],
});

export const states = words({
  connected: ["Connected", "已连接"],
  disconnected: ["Disconnected", "未连接"],
  failed: ["Failed", "连接失败"],
});
