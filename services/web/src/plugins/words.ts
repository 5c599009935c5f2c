import { number, plural } from "../language/format";
import { words } from "../language/words";

export const permissionNames = words({
  "materials:read": ["Read your whole library", "读取你的整个摘录库"],
  "flashcards:read": ["Read your flashcards", "读取你的闪卡"],
  "flashcards:write": ["Add flashcards", "添加闪卡"],
  "flashcards:manage": ["Change and delete flashcards", "修改和删除闪卡"],
  "ai:flashcardGeneration": ["Use your AI model", "使用你的 AI 模型"],
});

export const permissionMeanings = words({
  "materials:read": [
    "It can read and search every excerpt and note here, including those from other plugins.",
    "它可以读取和搜索这里的全部摘录和笔记，包括其他插件同步的内容。",
  ],
  "flashcards:read": [
    "It can see every deck and card, but not how you study them.",
    "它可以查看所有卡组和闪卡，但看不到你的复习情况。",
  ],
  "flashcards:write": [
    "It can create decks and cards, but not change or delete any.",
    "它可以新建卡组和闪卡，但不能修改或删除。",
  ],
  "flashcards:manage": [
    "It can read, change and delete any deck or card. Deleting a card deletes its reviews.",
    "它可以读取、修改和删除任何卡组或闪卡。删除闪卡会同时删除复习记录。",
  ],
  "ai:flashcardGeneration": [
    "It can have your model draft cards, at your cost. You set its daily quota in Settings.",
    "它可以让你的模型起草闪卡，费用由你承担。可在设置中限定每日额度。",
  ],
});

export const categories = words({
  sync: ["Sync", "同步"],
  import: ["Import", "导入"],
  export: ["Export", "导出"],
  flashcards: ["Flashcards", "闪卡"],
  ai: ["AI", "AI"],
  tools: ["Tools", "工具"],
  other: ["Other", "其他"],
});

export const readwise = words({
  name: ["Readwise API", "Readwise API"],
  description: [
    "Sync from Readest, Moon+ Reader, and any other app that sends highlights to Readwise and lets you change its URL.",
    "从 Readest、静读天下等应用同步摘录。只要应用支持 Readwise 并且可以修改地址即可。",
  ],
  builtIn: ["Built in", "内置"],
  connect: ["Connect an app", "连接应用"],
  connectText: [
    "In the app’s Readwise settings, enter this URL and a token from below.",
    "在应用的 Readwise 设置中，填入这个地址和下方创建的令牌。",
  ],
  url: ["API URL, as for Readest", "API 地址（如 Readest）"],
  fullUrl: ["Or the whole URL, as for Moon+ Reader", "或完整地址（如静读天下）"],
});

export const t = words({
  browse: ["Browse", "浏览"],
  installed: ["Installed", "已安装"],
  publish: ["Publish", "发布"],
  reviewQueue: ["Review queue", "待审核"],
  search: ["Search plugins", "搜索插件"],
  categories: ["Categories", "分类"],
  installs: (count: number) => [plural(count, "install"), `${number(count)} 次安装`],
  emptyCatalog: ["This site’s catalog is empty", "本站的插件目录还是空的"],
  emptyCatalogText: [
    "Add a plugin of your own to start syncing now, or publish one for everyone here.",
    "添加你自己的插件即可开始同步，也可以发布一个供大家使用。",
  ],
  addOwn: ["Add your own", "添加自己的插件"],
  noneInstalled: ["No plugin is installed", "还没有安装插件"],
  noneInstalledText: [
    "Plugins bring your highlights in. Each can do only what you grant it.",
    "插件负责把你的摘录同步进来，并且只能做你允许的事。",
  ],

  readme: ["Readme", "说明"],
  changelog: ["Changelog", "更新日志"],
  versions: ["Versions", "版本"],
  version: ["Version", "版本"],
  id: ["Id", "ID"],
  published: ["Published", "发布时间"],
  size: ["Size", "大小"],
  keywords: ["Keywords", "关键词"],
  about: ["About", "关于"],
  download: ["Download", "下载"],
  install: ["Install", "安装"],
  installNamed: (name: string, version: string) => [`Install ${name} ${version}`, `安装 ${name} ${version}`],
  manage: ["Manage", "管理"],
  ownersOnly: [
    "Only an owner of this workspace can install and connect plugins.",
    "只有工作区的所有者才能安装和连接插件。",
  ],

  permissions: ["Permissions", "权限"],
  always: ["Sync its own excerpts", "同步它自己的摘录"],
  alwaysMeaning: [
    "Every plugin can add, change and remove its own excerpts, make notes from them and keep its settings. You can undo any sync.",
    "每个插件都可以添加、修改和移除自己的摘录，据此创建笔记，并保存自己的设置。任何同步你都可以撤销。",
  ],
  mayDo: (workspace: string) => [`In “${workspace}”, it will be able to:`, `在“${workspace}”中，它将可以：`],
  mayRefuse: [
    "You can switch any of these off, now or later. The plugin may then do less.",
    "这些权限现在或以后都可以关闭，插件的部分功能可能因此不可用。",
  ],
  adoptTitle: ["Give it the earlier plugin’s data?", "把之前插件的数据交给它？"],
  adoptText: [
    "A plugin with the same id, but from another origin, was installed here before. If you go on, this one can read, change and remove the excerpts and settings that it left.",
    "这里以前安装过 ID 相同但来源不同的插件。继续的话，新插件将能读取、修改和移除它留下的摘录和设置。",
  ],
  adopt: ["Give it the data", "交给它"],

  own: ["Your own", "自己的插件"],
  disabled: ["Disabled", "已停用"],
  enable: ["Enable", "启用"],
  disable: ["Disable", "停用"],
  disabledText: [
    "It is disabled: its tokens are refused until you enable it.",
    "插件已停用。重新启用之前，它的令牌都会被拒绝。",
  ],
  withdrawn: ["Withdrawn", "已撤回"],
  withdrawnText: [
    "This version was withdrawn from the catalog. Update it, or uninstall it.",
    "这个版本已从插件目录撤回。请更新或卸载。",
  ],
  hasUpdate: ["Update", "有更新"],
  updateText: (version: string) => [
    `Version ${version} is out. Updating grants it nothing new.`,
    `${version} 版已发布。更新不会自动授予新的权限。`,
  ],
  update: ["Update", "更新"],
  asksForMore: ["Asks for more", "申请新权限"],
  pendingText: [
    "This version asks for more than you granted. Decide below.",
    "这个版本申请了新的权限，请在下方决定。",
  ],
  newlyAsked: ["New", "新申请"],
  lastSync: (when: string) => [`Last sync ${when}`, `上次同步：${when}`],
  neverSynced: ["No sync yet", "尚未同步"],
  seeExcerpts: ["Its excerpts", "查看摘录"],
  seeHistory: ["Its syncs", "同步记录"],
  inCatalog: ["In the catalog", "在目录中查看"],
  run: ["Run it", "运行"],
  runText: [
    "A plugin runs on your own computer, with your rights there. This command downloads it, and shows a code for you to approve here.",
    "插件在你自己的电脑上以你的权限运行。这条命令会下载它，并显示一个代码，请在这里批准。",
  ],
  command: ["Command, from the Excerpta SDK", "命令（来自 Excerpta SDK）"],
  enterCode: ["Enter a code", "输入代码"],
  tokensText: [
    "A token lets a program act as this plugin. It stops working when its maker is no longer an owner.",
    "程序凭令牌以这个插件的身份访问。创建者不再是所有者时，令牌即失效。",
  ],
  remove: ["Remove", "移除"],
  removeText: [
    "Uninstalling keeps its excerpts. Erasing deletes them for good.",
    "卸载会保留它的摘录；彻底清除则会永久删除。",
  ],
  uninstall: ["Uninstall", "卸载"],
  uninstallTitle: (name: string) => [`Uninstall ${name}?`, `卸载 ${name}？`],
  uninstallText: [
    "Its tokens stop working for good. Its excerpts stay in your library, and it finds them again if you reinstall it.",
    "它的令牌将永久失效。摘录会留在摘录库中，重新安装后可以接着同步。",
  ],
  eraseData: ["Erase its data…", "彻底清除它的数据…"],

  ownTitle: ["Add your own plugin", "添加自己的插件"],
  ownText: [
    "For a script or an app that is not in the catalog. Describe it here, and then give it a token.",
    "适用于不在插件目录中的脚本或应用。在这里填写信息，再给它一个令牌。",
  ],
  idHint: [
    "Letters, digits, dots, dashes and underscores, such as my.reader. Its excerpts belong to this id.",
    "可用字母、数字、点、连字符和下划线，例如 my.reader。摘录将归属于这个 ID。",
  ],
  add: ["Add", "添加"],
  editManifest: ["Edit", "编辑"],

  connect: ["Connect a plugin", "连接插件"],
  code: ["The code that the plugin shows", "插件显示的代码"],
  goOn: ["Continue", "继续"],
  wrongCode: [
    "This code is wrong, has expired or was already used. Check it, or start the plugin again.",
    "代码不对、已过期或已使用。请核对，或重新启动插件。",
  ],
  connectNamed: (name: string) => [`Connect ${name}?`, `连接 ${name}？`],
  anyoneCanClaim: [
    "Anyone can claim to be this plugin. Approve only if a program that you started yourself is showing this code right now.",
    "任何人都可以冒充这个插件。只有当你亲手启动的程序正在显示这个代码时，才可以批准。",
  ],
  runsOn: (device: string) => [`says it runs on “${device}”`, `自称运行在“${device}”上`],
  willInstall: ["Approving installs it from the catalog.", "批准后将从插件目录安装。"],
  sharedGrant: [
    "It is installed, so these permissions hold for all of its tokens.",
    "插件已安装，这些权限对它的所有令牌都生效。",
  ],
  approve: ["Approve", "批准"],
  refuse: ["Refuse", "拒绝"],
  approved: ["Connected", "已连接"],
  approvedText: ["You can go back to the plugin.", "现在可以回到插件了。"],
  refused: ["Refused", "已拒绝"],
  refusedText: ["The program got no access.", "该程序没有获得任何权限。"],
});

export const tokens = words({
  title: ["Tokens", "令牌"],
  mayWrite: ["Reads and writes", "可读写"],
  readOnly: ["Only reads", "只读"],
  create: ["New token", "新建令牌"],
  nameHint: ["Where it is used, such as “laptop”.", "写明用在哪里，例如“笔记本电脑”。"],
  expiry: ["Expires", "有效期"],
  never: ["Never", "永久"],
  afterDays: (days: number) => [`After ${days} days`, `${days} 天`],
  make: ["Create", "创建"],
  once: ["Copy it now. It is not shown again.", "请现在复制，之后不会再显示。"],
  token: ["Token", "令牌"],
  snippet: ["Paste this into a terminal", "粘贴到终端中"],
  created: (when: string) => [`Created ${when}`, `创建于 ${when}`],
  used: (when: string) => [`last used ${when}`, `上次使用 ${when}`],
  unused: ["never used", "从未使用"],
  expires: (when: string) => [`expires ${when}`, `${when} 到期`],
  revokeTitle: (name: string) => [`Revoke “${name}”?`, `撤销“${name}”？`],
  revokeText: ["Whatever uses this token stops working at once.", "使用这个令牌的程序会立即失效。"],
  sampleSource: ["My first source", "我的第一个来源"],
  sampleQuote: ["Simplify, simplify.", "学而不思则罔，思而不学则殆。"],
});
