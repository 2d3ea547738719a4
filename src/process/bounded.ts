export interface Bounded {
  add(text: string): void;
  text(): string;
}

/** Collects a stream's first `headSize` and last `tailSize` characters. With a head, the gap is marked. */
export function bounded(headSize: number, tailSize: number): Bounded {
  let [head, tail, total] = ['', '', 0];
  return {
    add(text) {
      const room = headSize - head.length;
      total += text.length;
      head += text.slice(0, room);
      tail += text.slice(room);
      if (tail.length > 2 * tailSize) tail = tail.slice(-tailSize);
    },
    text() {
      const dropped = total - headSize - tailSize;
      if (dropped <= 0) return head + tail;
      const end = tail.slice(-tailSize).replace(/^[\uDC00-\uDFFF]/, '');
      return head ? `${head.replace(/[\uD800-\uDBFF]$/, '')}\n[${dropped} characters left out]\n${end}` : end;
    },
  };
}
