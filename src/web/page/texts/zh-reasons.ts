/** The engine's reasons why a file does or does not load. One that is missing here stays in English. */
export const REASONS: [RegExp, string][] = [
  [/^(.+) imports it, and /, '由 $1 导入，'],
  [/; the same text is sent once, as (.+)$/, '；内容与 $1 相同，只发送一次'],
  [/it always loads/, '始终加载'],
  [/it is for /, '适用于 '],
  [/none of (.+) excludes the file/, '未被 $1 排除'],
  [/([^，]+) excludes the file/, '被 $1 排除'],
  [/no match in /, '不匹配 '],
  [/([^，]+) matches(?=；|$)/, '匹配 $1'],
  [/^it does not fit in (.+)/, '超出 $1'],
  [/^(.+) is not in ("memory\.dialects")/, '$2 中没有 $1'],
  [/^(.+) hides it$/, '被 $1 覆盖'],
  [/^it is among the most important notes$/, '属于最重要的笔记'],
  [/^it is outside the project and not trusted yet$/, '位于项目之外，尚未信任'],
  [/^it has an error$/, '文件有错误'],
  [/^it is empty$/, '文件为空'],
];
