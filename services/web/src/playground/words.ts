import { words } from "../language/words";

export const t = words({
  title: ["Playground", "调试台"],
  tools: ["Tools", "工具"],
  source: ["The tool’s code", "工具代码"],
  template: ["Start from…", "从模板开始…"],
  upload: ["Upload", "上传"],
  download: ["Download", "下载"],
  install: ["Install", "安装"],
  installed: (name: string) => [`${name} is installed.`, `已安装 ${name}。`],
  place: ["For", "安装给"],
  forUser: ["Me alone", "仅我自己"],
  forWorkspace: ["Every member of this workspace", "此工作区的所有成员"],
  installHint: [
    "It takes the place of a tool of its name. Whoever can call it can read its code.",
    "会替换同名工具。能调用它的人都能看到它的代码。",
  ],
  removeTitle: (name: string) => [`Remove ${name}?`, `移除 ${name}？`],
  removeText: ["Its code and its files are deleted.", "它的代码和文件将被删除。"],
  run: ["Run", "运行"],
  options: ["Timeout and mock answers", "超时与模拟响应"],
  timeout: ["Timeout, in seconds", "超时（秒）"],
  mock: ["Answer requests with test data", "用测试数据响应网络请求"],
  mocks: ["Mock answers", "模拟响应"],
  mocksHint: [
    "A request gets the first whose url it starts with. None leaves the service.",
    "每个请求会得到第一条 url 与其开头相符的响应，不会真正发出。",
  ],
  asJson: ["As JSON", "JSON 格式"],
  notJson: ["must be JSON", "必须是 JSON"],
  presets: ["Presets", "预设"],
  savePreset: ["Save as a preset", "存为预设"],
  result: ["Result", "结果"],
  cardFailed: (cause: string) => [`Its card failed. ${cause}`, `结果卡片绘制失败。${cause}`],
  logs: ["Logs", "日志"],
  history: ["History", "历史记录"],
  searchHistory: ["Search the history", "搜索历史记录"],
  replay: ["Replay", "重新运行"],
});

export const templateNames = words({
  basic: ["A basic tool", "基础工具"],
  network: ["A network call", "网络请求"],
  chart: ["A chart of the library", "摘录库图表"],
});

export const statuses = words({
  success: ["Done", "成功"],
  error: ["Failed", "失败"],
  timeout: ["Timed out", "超时"],
});

export const machinePermissions = words({
  net: ["Call any public server", "访问任意公网服务器"],
  fs: ["Keep files of its own", "保存它自己的文件"],
  command: ["Start programs", "启动程序"],
});
