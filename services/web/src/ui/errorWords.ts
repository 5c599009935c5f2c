import { words } from "../language/words";

/** By the API's `code`. */
export const errors = words({
  unreachable: [
    "The server cannot be reached. Check your connection, and try again.",
    "连不上服务器。请检查网络后重试。",
  ],
  database_unavailable: ["The server is not ready. Try again in a moment.", "服务器暂时不可用，请稍后重试。"],
  busy: ["The server is busy. Try again in a moment.", "服务器正忙，请稍后重试。"],
  rate_limited: ["That was too fast. Try again in a moment.", "操作过于频繁，请稍后重试。"],
  storage_full: [
    "This workspace is full. Erase sources or delete cards, or ask the site’s operator for more room.",
    "工作区的存储空间已满。请清除来源或删除闪卡，或请站点管理员扩容。",
  ],
  file_not_utf8: [
    "This file is not in UTF-8. In Excel, choose Save As, and then “CSV UTF-8”.",
    "这个文件不是 UTF-8 编码。请在 Excel 中选择“另存为”，再选“CSV UTF-8”。",
  ],
  too_many_workspaces: [
    "You own as many workspaces as one may. Delete or leave one first.",
    "你拥有的工作区已达上限，请先删除或退出一个。",
  ],
  token_missing: ["You were signed out. Sign in, and try again.", "登录已失效。请重新登录后再试。"],
  token_invalid: ["You were signed out. Sign in, and try again.", "登录已失效。请重新登录后再试。"],
  foreign_origin: [
    "The server does not know this address as its own. Its operator should set EXCERPTA_PUBLIC_URL to it.",
    "服务器不认得当前地址。请站点管理员把 EXCERPTA_PUBLIC_URL 设为此地址。",
  ],
  permission_denied: [
    "Your role does not allow this. Ask an owner of the workspace, or the site’s administrator.",
    "你的角色没有此权限，请联系工作区的所有者或本站管理员。",
  ],
  not_found: [
    "This is not here. It may have been deleted, or be in another workspace.",
    "找不到这项内容。它可能已被删除，或在另一个工作区里。",
  ],
  validation_failed: ["Nothing was saved. Correct it, and try again.", "尚未保存。请修正后重试。"],
  body_too_large: ["This is too large. Make it smaller, and try again.", "内容太大。请缩减后重试。"],
  precondition_failed: [
    "Someone changed this while you were editing. Save again to replace their version with yours.",
    "你编辑期间，有人修改了这项内容。再次保存会用你的版本覆盖它。",
  ],
  wrong_credentials: [
    "The email or the password is wrong. Whoever runs this site can reset a forgotten password.",
    "邮箱或密码不对。如果忘了密码，可以请站点管理员重置。",
  ],
  wrong_password: ["That is not your current password.", "当前密码不对。"],
  too_many_attempts: ["There were too many tries. Wait 15 minutes.", "尝试次数过多，请 15 分钟后再试。"],
  email_taken: ["An account already has this email. Sign in instead.", "这个邮箱已经注册过，请直接登录。"],
  invitation_required: [
    "Accounts here come from invitations. Ask a member for one.",
    "本站需要邀请才能注册，请向成员索取邀请链接。",
  ],
  invitation_invalid: [
    "This link was used, was revoked or has expired. Ask for a new one.",
    "这个链接已被使用、撤销或过期，请索取新的链接。",
  ],
  already_member: ["You are already a member of this workspace.", "你已经是这个工作区的成员了。"],
  own_workspace: [
    "This is someone’s own workspace, which goes only with their account.",
    "这是个人工作区，只能随账户一起删除。",
  ],
  owner_needed: [
    "A workspace must keep an owner, and nobody can lose their own. Make another member an owner first.",
    "工作区必须保留所有者，个人工作区的主人也不能变更。请先把另一位成员设为所有者。",
  ],
  last_administrator: [
    "You are this site’s only administrator. Have the operator name another first.",
    "你是本站唯一的管理员。请先让运维人员指定另一位。",
  ],
  already_installed: [
    "This plugin is already installed. Find it under Installed.",
    "这个插件已经安装，请到“已安装”中查看。",
  ],
  plugin_unknown: [
    "This plugin is neither installed here nor in the catalog. Add it as your own, or switch workspace.",
    "这个插件既未安装，也不在插件目录中。请先添加为自己的插件，或切换工作区。",
  ],
  version_changed: [
    "The plugin has a new version. Reload to see what it asks for.",
    "插件有了新版本。请刷新页面，查看它申请的权限。",
  ],
  version_exists: [
    "This version was already sent. Raise the version in manifest.json.",
    "这个版本已经提交过。请提高 manifest.json 中的版本号。",
  ],
  id_taken: [
    "This id belongs to another publisher. Choose another in manifest.json.",
    "这个 ID 属于其他发布者。请在 manifest.json 中另选一个。",
  ],
  package_withdrawn: [
    "This version was withdrawn. Publish a higher one.",
    "这个版本已撤回，请发布更高的版本。",
  ],
  sync_superseded: [
    "A later sync changed these excerpts again. Undo the later syncs first.",
    "之后的同步又改动了这些摘录。请先撤销较晚的同步。",
  ],
  review_superseded: [
    "The card has been reviewed since, so this review stays.",
    "这张闪卡之后又复习过，无法撤销这次复习。",
  ],
  card_suspended: [
    "You have suspended this card. Resume it from its page.",
    "这张闪卡已暂停，可在它的页面恢复。",
  ],
  session_closed: ["This card session has ended. Reload the page.", "这次制卡已经结束，请刷新页面。"],
  session_full: [
    "This session holds 100 cards. Finish it, and start another.",
    "这次制卡已满 100 张。请先完成，再重新发起。",
  ],
  model_not_assigned: [
    "Choose a model for this in Settings, under AI.",
    "请先在“设置 → AI”中选择用于此功能的模型。",
  ],
  queue_full: [
    "Too many messages are waiting. Let the answer catch up.",
    "等待中的消息太多了，请先等待回答。",
  ],
  too_many_turns: [
    "Too many of your conversations are answering at once. Stop one, or wait.",
    "同时进行的对话太多了。请停止一个，或稍候。",
  ],
  call_not_asking: ["That call is no longer waiting for you.", "这次调用已不再等待确认。"],
  too_many_groups: [
    "You have as many servers as one may. Remove one first.",
    "服务器数量已达上限，请先移除一个。",
  ],
  too_many_tokens: [
    "You have as many tokens as one may. Revoke one first.",
    "令牌数量已达上限，请先撤销一个。",
  ],
  model_busy: [
    "Your model has too many requests under way. Try again in a moment.",
    "你的模型正在处理的请求过多，请稍后重试。",
  ],
  model_failed: [
    "Your model did not answer. Check it in Settings, under AI.",
    "模型没有正常响应。请在“设置 → AI”中检查。",
  ],
  model_answer_unusable: [
    "The model wrote no usable card. Try again, or choose another model.",
    "模型没有写出可用的闪卡。请重试或换一个模型。",
  ],
  quota_exhausted: [
    "This plugin has used today’s requests. Raise its quota in Settings, under AI.",
    "这个插件今天的额度已用完。可在“设置 → AI”中提高。",
  ],
});

/** By `code` too. The service's own words are English, and name the file's kind or its line. */
export const fileErrors = words({
  file_of_another_kind: (detail: string) => [
    detail,
    `无法导入这种文件。请选择 Kindle 的 My Clippings.txt、带“摘录”列的 CSV、KOReader 的 JSON 或 Excerpta 导出的文件。（${detail}）`,
  ],
  file_invalid: (detail: string) => [detail, `文件内容有误，没有导入任何内容。（${detail}）`],
  other_origin: (detail: string) => [
    detail,
    `这个工作区已有 ID 相同但来源不同的插件，请导入到其他工作区。（${detail}）`,
  ],
});

export const otherErrors = words({
  unexpected: ["Something went wrong. Reload the page, and try again.", "出现了意外错误。请刷新页面后重试。"],
  internal: (requestId: string) => [
    `The server failed. Try again, and if it keeps failing, give its operator this id: ${requestId}`,
    `服务器出错了。请重试；如果仍然失败，请把这个编号告诉站点管理员：${requestId}`,
  ],
  refused: (detail: string) => [detail, `请求被拒绝：${detail}`],
});

/** The service states a broken rule in English. */
export const RULES_IN_CHINESE: [RegExp, string][] = [
  [/^(must not be (blank|empty)|is required).*/, "不能为空"],
  [/^must be at most (\d+) characters.*/, "最多 $1 个字符"],
  [/^must be at least (\d+) characters.*/, "至少 $1 个字符"],
  [/^must be from (\d+) to (\d+)$/, "须在 $1 到 $2 之间"],
  [/^must (?:have|hold) at most (\d+).*/, "最多 $1 项"],
  [/^must have text or a blank/, "不能为空"],
  [/^must have at least (\d+) entr.*/, "至少需要 $1 项"],
  [/^must have at least one correct.*/, "至少要有一个正确选项"],
  [/^must have exactly one correct.*/, "必须恰好有一个正确选项"],
  [/^must be a ZIP file.*/, "须是 ZIP 文件"],
  [/^must be an email.*/, "须是邮箱地址"],
  [/^must be an? .*http.* URL.*/, "须是以 http:// 或 https:// 开头的网址"],
  [/.*SemVer.*/, "须是语义化版本号，例如 1.0.0"],
  [/.*EXCERPTA_OUTBOUND_ALLOW.*/, "须是公网地址；本机或内网地址需要站点管理员加入 EXCERPTA_OUTBOUND_ALLOW"],
  [/^must be the name of a time zone.*/, "须是时区名称，例如 Asia/Shanghai"],
];
