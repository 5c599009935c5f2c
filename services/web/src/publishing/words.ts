import { words } from "../language/words";

export const statuses = words({
  pending: ["In review", "审核中"],
  approved: ["Approved", "已通过"],
  rejected: ["Rejected", "未通过"],
  withdrawn: ["Withdrawn", "已撤回"],
});

export const t = words({
  send: ["Send in a plugin", "提交插件"],
  sendText: [
    "A ZIP with manifest.json and README.md, up to 16 MiB, as “excerpta-plugin pack” makes it. An administrator reviews it before it is listed.",
    "包含 manifest.json 和 README.md 的 ZIP 文件，不超过 16 MiB，可用 excerpta-plugin pack 生成。管理员审核通过后才会上架。",
  ],
  file: ["Package", "插件包"],
  upload: ["Send for review", "提交审核"],
  yours: ["Your versions", "你提交的版本"],
  noneYet: ["You have sent in nothing yet.", "你还没有提交过插件。"],
  tokensText: [
    "For a release workflow. Such a token can publish in your name, and do nothing else.",
    "供自动发布流程使用。这种令牌只能以你的名义发布，别无他用。",
  ],
  emptyQueue: ["Nothing waits for review", "没有待审核的插件"],
  emptyQueueText: ["Each version that someone sends in shows here.", "有人提交新版本时，会显示在这里。"],
  files: ["Files", "文件"],
  publisher: ["Publisher", "发布者"],
  submitted: ["Sent", "提交时间"],
  comment: ["Comment for the publisher", "给发布者的意见"],
  commented: (comment: string) => [`The reviewer wrote: ${comment}`, `审核意见：${comment}`],
  review: ["Review", "审核"],
  reviewText: [
    "Readers will run this code on their own computers. Download it and read it first.",
    "读者会在自己的电脑上运行这些代码。请先下载并仔细阅读。",
  ],
  approve: ["Approve", "通过"],
  reject: ["Reject", "不通过"],
  withdraw: ["Withdraw…", "撤回…"],
  withdrawTitle: (version: string) => [`Withdraw version ${version}?`, `撤回 ${version} 版？`],
  withdrawText: [
    "Its package is deleted for good, and the version cannot be sent again.",
    "插件包将被永久删除，这个版本号也不能再次提交。",
  ],
  withdrawYes: ["Withdraw", "撤回"],
});
