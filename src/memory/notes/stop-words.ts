/** Words that say nothing of a subject: those of grammar, and those that nearly every request to an agent holds. */

const words = (text: string): string[] => text.trim().split(/\s+/);

export const ENGLISH = words(`
  a about above after again all also always am an and another any anything are aren as at be because been before being
  below between both but by can cannot could couldn did didn do does doesn doing don done down during each else even ever
  every everything few for from had has hasn have haven he her here him his how i if in instead into is isn it its just
  let like ll many may me might more most much must my never no nor not nothing now of off ok okay on once one only or
  other our out over own per re same shall she should shouldn since so some something still such than that the their them
  then there these they this those through to too under until up us ve very via was wasn we were what when where whether
  which while who whom whose why will with within without won would yes yet you your
  add change code continue file fix get give go good help keep know look made make need new please project put run see
  show sure take tell thank thing think try update use want way work write`);

export const CHINESE = words(`
  为什么 是不是 有没有 能不能 什么 怎么 怎样 如何 哪里 哪个 哪些 这个 那个 这些 那些 这里 那里 这样 一个 一下 一些 一次
  所有 每个 可以 可能 应该 需要 必须 不要 不能 不用 没有 已经 现在 目前 之前 之后 以后 时候 然后 但是 因为 所以 如果 或者
  以及 还是 还有 是否 关于 对于 通过 进行 一律 统一 总是 帮我 帮忙 麻烦 谢谢 继续 看看 使用 项目 代码 文件 修改 修复
  添加 增加 新增 更新 运行 问题`);

/** Characters that are nearly always words by themselves, and so end the word before them. */
export const CHINESE_PARTICLES = '的了吗呢吧啊呀我你您他她它们这那是把被也都就很';

/** Characters that also occur within words. Two of them together are no subject. */
export const CHINESE_WEAK = '在有不要用和与或及请帮给让对从到为会能可一个些上下里中前后再还只又去来做写加改看说想好新';
