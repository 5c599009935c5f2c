import { number, plural } from "../language/format";
import { words } from "../language/words";

export const tabs = words({
  account: ["Account", "账户"],
  workspace: ["Workspace", "工作区"],
  members: ["Members", "成员"],
  tools: ["Tools", "工具"],
  ai: ["AI", "AI"],
  audit: ["Audit log", "审计日志"],
});

export const account = words({
  administrator: ["Administrator of this site", "本站管理员"],
  signOut: ["Sign out", "退出登录"],
  appearance: ["Appearance", "外观"],
  appearanceText: ["For this browser.", "仅对当前浏览器生效。"],
  theme: ["Theme", "主题"],
  system: ["As the system", "跟随系统"],
  light: ["Light", "浅色"],
  dark: ["Dark", "深色"],
  passwordText: [
    "Changing it signs you out everywhere else, and ends your publishing tokens.",
    "修改后，其他设备上的登录和你的发布令牌都会失效。",
  ],
  currentPassword: ["Current password", "当前密码"],
  newPassword: ["New password", "新密码"],
  changePassword: ["Change password", "修改密码"],
  passwordChanged: ["Your password was changed", "密码已修改"],
  sessions: ["Where you are signed in", "登录记录"],
  thisBrowser: ["This browser", "当前浏览器"],
  signedIn: (when: string) => [`Signed in ${when}`, `登录于 ${when}`],
  until: (when: string) => [`Until ${when}`, `有效期至 ${when}`],
  end: ["End", "结束"],
  deletion: ["Delete your account", "删除账户"],
  deletionText: [
    "This deletes your account for good, with every workspace that has no other member and all that is in them.",
    "这将永久删除你的账户，以及所有没有其他成员的工作区和其中的全部内容。",
  ],
  deleteAccount: ["Delete account…", "删除账户…"],
  deleteForGood: ["Delete for good", "永久删除"],
});

export const workspace = words({
  leave: ["Leave this workspace", "退出工作区"],
  leaveText: [
    "You will need a new invitation to come back. The plugin tokens that you made stop working.",
    "退出后需要新的邀请才能回来。你创建的插件令牌将会失效。",
  ],
  leaveButton: ["Leave…", "退出…"],
  leaveYes: ["Leave", "退出"],
  deletion: ["Delete this workspace", "删除工作区"],
  deletionText: [
    "All its excerpts, notes, cards and plugins are deleted for good, for every member.",
    "其中所有的摘录、笔记、闪卡和插件都将被永久删除，对全部成员生效。",
  ],
  deleteButton: ["Delete workspace…", "删除工作区…"],
  deleteTitle: (name: string) => [`Delete “${name}” for good?`, `永久删除“${name}”？`],
  storage: ["Storage", "存储空间"],
  usage: (stored: string, quota: string) => [
    `${stored} of ${quota}, with its history and search index.`,
    `已用 ${stored}，共 ${quota}（含历史记录和搜索索引）。`,
  ],
  erased: ["Erased sources", "已清除的来源"],
  erasedText: [
    "Their plugins cannot sync them until you allow it again.",
    "在你重新允许之前，插件不能再同步这些来源。",
  ],
  noneErased: ["No source was erased.", "没有被清除的来源。"],
  allow: ["Allow again", "重新允许"],
});

export const members = words({
  you: ["you", "你"],
  roleOf: (name: string) => [`Role of ${name}`, `${name} 的角色`],
  joined: (when: string) => [`joined ${when}`, `${when} 加入`],
  removeTitle: (name: string) => [`Remove ${name}?`, `移除 ${name}？`],
  removeText: [
    "They lose access at once, and the plugin tokens that they made stop working.",
    "对方将立即失去访问权限，其创建的插件令牌也会失效。",
  ],
  demoteTitle: (name: string) => [`${name} will no longer be an owner`, `${name} 将不再是所有者`],
  demoteText: [
    "The plugin tokens and invitations that they made stop working for good.",
    "其创建的插件令牌和邀请将永久失效。",
  ],
  demote: ["Change the role", "更改角色"],
  invitations: ["Invitations", "邀请"],
  invitationsText: [
    "A link works once, for 7 days, for whoever holds it.",
    "每个链接只能使用一次，7 天内有效，任何持有者都能使用。",
  ],
  invite: ["Invite someone", "邀请成员"],
  role: ["Role", "角色"],
  makeLink: ["Make a link", "生成链接"],
  link: ["Pass this link on. It is not shown again.", "请把链接发给对方，之后不会再显示。"],
  expires: (when: string) => [`Expires ${when}`, `${when} 到期`],
});

export const models = words({
  intro: [
    "Use any OpenAI-compatible service. Your models are yours alone, in this workspace, and a key is never shown again.",
    "可使用任何兼容 OpenAI 接口的服务。模型设置只属于你，仅用于当前工作区，密钥保存后不再显示。",
  ],
  flashcardGeneration: ["Model for flashcards", "生成闪卡的模型"],
  chat: ["Model for chat", "对话模型"],
  none: ["None chosen", "尚未选择"],
  choose: ["Choose", "选择"],
  change: ["Change", "更改"],
  baseUrl: ["Base URL", "接口地址"],
  model: ["Model", "模型名称"],
  apiKey: ["API key", "API 密钥"],
  noKeyNeeded: ["Leave it empty if the service needs none.", "如果服务不需要密钥，请留空。"],
  keyAgain: [
    "Enter the key again: saving replaces the stored one.",
    "请重新输入密钥，保存会替换原有的密钥。",
  ],
  hasKey: ["with a key", "已保存密钥"],
  forgetTitle: ["Remove this model?", "移除这个模型？"],
  forgetText: ["Its key is deleted, and plugins can no longer use it.", "密钥将被删除，插件也无法再使用它。"],
  quotas: ["Plugins’ quotas", "插件额度"],
  quotasText: [
    "How many requests of your models each plugin may make in a day, from midnight UTC.",
    "每个插件每天（从 UTC 零点起）可以调用你的模型多少次。",
  ],
  noQuotas: ["No plugin may use your models.", "目前没有插件可以使用你的模型。"],
  usage: (today: number, quota: number) => [
    `${number(today)} of ${number(quota)} today`,
    `今天 ${number(today)} / ${number(quota)} 次`,
  ],
  totals: (requests: number, tokens: number) => [
    `${plural(requests, "request")} and ${plural(tokens, "token")} in all`,
    `累计 ${number(requests)} 次，${number(tokens)} 个 token`,
  ],
  perDay: ["Requests a day", "每天的请求次数"],
});

export const audit = words({
  empty: ["Nothing has happened yet", "还没有记录"],
  emptyText: [
    "Installs, grants, tokens, members and erasures are recorded here.",
    "安装、授权、令牌、成员变动和数据清除都会记录在这里。",
  ],
  someone: ["A deleted account", "已删除的账户"],
  enabled: ["enabled", "已启用"],
  disabled: ["disabled", "已停用"],
  noPermissions: ["no extra permissions", "无额外权限"],
  excerpts: (count: number) => [plural(count, "excerpt"), `${number(count)} 条摘录`],
});

export const auditActions = words({
  plugin_installed: ["Plugin installed", "安装插件"],
  plugin_changed: ["Plugin changed", "更改插件"],
  plugin_uninstalled: ["Plugin uninstalled", "卸载插件"],
  token_created: ["Token created", "创建令牌"],
  token_revoked: ["Token revoked", "撤销令牌"],
  invitation_created: ["Invitation created", "创建邀请"],
  invitation_revoked: ["Invitation revoked", "撤销邀请"],
  member_joined: ["Member joined", "成员加入"],
  member_changed: ["Role changed", "更改角色"],
  member_removed: ["Member removed", "移除成员"],
  data_erased: ["Data erased", "清除数据"],
  sources_allowed: ["Sources allowed again", "重新允许来源"],
});
