import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect, useRef, useState } from 'react';

export function useWidth<Element extends HTMLElement>() {
  const ref = useRef<Element>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current as Element;
    setWidth(element.clientWidth);
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

/** The range of equal-height rows near the viewport, and the padding in pixels that stands in for the others. */
export function useVirtualRows<Element extends HTMLElement>(count: number, height: number, overscan: number) {
  const ref = useRef<Element>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => setTop(Math.round((ref.current?.getBoundingClientRect().top ?? 0) + window.scrollY)));
  const virtualizer = useWindowVirtualizer({
    count,
    overscan,
    estimateSize: () => height,
    scrollMargin: top,
    useFlushSync: false,
  });
  const indexes = virtualizer.getVirtualIndexes();
  const [from, to] = [indexes[0] ?? 0, (indexes.at(-1) ?? -1) + 1];
  return { ref, from, to, above: from * height, below: (count - to) * height };
}
