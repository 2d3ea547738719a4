import { digest } from '../../workspace/read.ts';
import { withRealTags } from '../hooks/tags.ts';
import type { Continued } from './conversation.ts';

/** What the client reports for a turn in which the model wrote nothing. */
const NO_TEXT = '[no response text]';

export const markOf = (response: string): Continued['said'] => ({ length: response.length, print: digest(response) });

/**
 * What the agent said in this iteration. The client reports all its text since the user's prompt, in which a
 * refused promise would count again.
 */
export function latestAnswer(response: string, { length, print } = markOf('')): string {
  const latest = digest(response.slice(0, length)) === print ? response.slice(length) : response;
  return latest === NO_TEXT ? '' : withRealTags(latest.trim());
}
