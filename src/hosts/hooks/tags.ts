const ESCAPED_TAG = /&lt;(\/?(?:promise|blocked|decision|broke))&gt;/g;

/** Some hosts show the model our text with its angle brackets escaped, and the model may copy a tag from there. */
export const withRealTags = (message: string): string => message.replace(ESCAPED_TAG, '<$1>');
