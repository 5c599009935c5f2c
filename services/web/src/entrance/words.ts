import { words } from "../language/words";

export const t = words({
  motto: ["Every passage worth keeping, in one place.", "值得留下的句子，都在这里。"],
  signIn: ["Sign in", "登录"],
  signUp: ["Create an account", "创建账户"],
  createAccount: ["Create account", "创建账户"],
  haveAccount: ["I already have an account", "我已有账户"],
  byInvitation: ["New here? Ask a member for an invitation link.", "还没有账户？请向成员索取邀请链接。"],
  yourName: ["Your name", "你的名字"],
  optional: ["Optional.", "选填"],
  passwordHint: ["At least 8 characters.", "至少 8 个字符。"],
  welcome: ["Welcome to Excerpta", "欢迎使用 Excerpta"],
  firstRun: [
    "This site has no account yet. When the server started, it printed a link that creates the first one. Open that link, or paste it here.",
    "这个站点还没有账户。服务器启动时打印了一个用于创建首个账户的链接。请打开它，或粘贴到这里。",
  ],
  link: ["The link", "链接"],
  goOn: ["Continue", "继续"],
  firstAccount: ["Create the first account", "创建首个账户"],
  firstAccountText: [
    "It administers this site, and invites the others.",
    "这个账户将管理本站，并邀请其他人加入。",
  ],
  joinNamed: (workspace: string) => [`Join ${workspace}`, `加入“${workspace}”`],
  invitedAs: (role: string, rights: string) => [
    `Your role: ${role}. ${rights}`,
    `你将以${role}身份加入。${rights}`,
  ],
  joinAs: (email: string) => [`Join as ${email}`, `以 ${email} 加入`],
  otherAccount: ["Use another account", "使用其他账户"],
  deadLink: ["This link cannot be used", "链接无法使用"],
  home: ["Go to Excerpta", "前往 Excerpta"],
  stranger: ["You are not in this workspace", "你不在这个工作区里"],
  strangerText: [
    "Ask one of its owners for an invitation, or sign in with another account.",
    "请向它的所有者索取邀请，或换一个账户登录。",
  ],
});
