import { number } from "../language/format";
import { words } from "../language/words";

/** What several features say. */
export const common = words({
  save: ["Save", "保存"],
  saved: ["Saved", "已保存"],
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  done: ["Done", "完成"],
  edit: ["Edit", "编辑"],
  delete: ["Delete", "删除"],
  remove: ["Remove", "移除"],
  removeNamed: (name: string) => [`Remove ${name}`, `移除“${name}”`],
  revoke: ["Revoke", "撤销"],
  undo: ["Undo", "撤销"],
  name: ["Name", "名称"],
  all: ["All", "全部"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  copyByHand: ["It is selected. Copy it with your keyboard or a long press.", "已选中，请用键盘或长按复制。"],
  more: ["Show more", "显示更多"],
  moreActions: ["More actions", "更多操作"],
  loading: ["Loading…", "加载中…"],
  retry: ["Try again", "重试"],
  failed: ["That did not work", "出了点问题"],
  notAllowed: ["This is not open to you", "你没有访问权限"],
  tags: ["Tags", "标签"],
  addTag: ["Add a tag", "添加标签"],
  preview: ["Preview", "预览"],
  image: ["Image", "图片"],
  untitled: ["Untitled", "无标题"],
  nothingFound: ["Nothing matches", "没有匹配的结果"],
  nothingFoundHint: ["Try fewer words, or take a filter off.", "试试减少关键词，或去掉筛选条件。"],
  listEnds: (count: number) => [
    `These are the first ${number(count)}. Search or filter to reach the rest.`,
    `仅列出前 ${number(count)} 条。搜索或筛选即可找到其余内容。`,
  ],
  leaveTitle: ["Leave without saving?", "不保存就离开？"],
  leaveBody: ["What you have not saved will be lost.", "尚未保存的内容将会丢失。"],
  leave: ["Discard changes", "放弃修改"],
  email: ["Email", "邮箱"],
  password: ["Password", "密码"],
  language: ["Language", "语言"],
});

export const roles = words({
  viewer: ["Viewer", "读者"],
  editor: ["Editor", "编辑者"],
  owner: ["Owner", "所有者"],
});

export const roleRights = words({
  viewer: ["Reads everything, and reviews cards.", "可以阅读全部内容，并复习闪卡。"],
  editor: [
    "Reads, writes notes and cards, tags excerpts and undoes syncs.",
    "可以阅读、编写笔记和闪卡、添加标签、撤销同步。",
  ],
  owner: [
    "Does all that an editor does, manages members and plugins, and erases.",
    "拥有编辑者的全部权限，还可以管理成员和插件，并彻底清除数据。",
  ],
});
