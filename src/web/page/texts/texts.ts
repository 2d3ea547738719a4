import { EN } from './en.ts';
import { ZH } from './zh.ts';

export const language = (localStorage.getItem('language') ?? navigator.language).startsWith('zh') ? 'zh' : 'en';

export const t = language === 'zh' ? ZH : EN;

const locale = language === 'zh' ? 'zh-CN' : navigator.language.startsWith('en') ? navigator.language : 'en';
const clock = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' });

export const number = (amount: number): string => amount.toLocaleString(locale);

/** A decision's time may be any heading that someone typed. */
export const when = (time: string): string => (Number.isNaN(Date.parse(time)) ? time : clock.format(new Date(time)));

export function span(seconds: number): string {
  const part = (unit: string, amount: number) =>
    Math.floor(amount).toLocaleString(locale, { style: 'unit', unit, unitDisplay: 'narrow' });
  if (seconds < 60) return part('second', seconds);
  return seconds < 3600
    ? part('minute', seconds / 60)
    : `${part('hour', seconds / 3600)} ${part('minute', (seconds / 60) % 60)}`;
}
