import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";

const NEAR_THE_END = 120;

/** Keeps the end in view as the content grows, unless the reader has scrolled away or is opening something in it. */
export function useFollowedEnd(): [content: RefObject<HTMLDivElement | null>, follow: () => void] {
  const content = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    const page = document.documentElement;
    const observer = new ResizeObserver(() => isFollowing.current && scrollTo(0, page.scrollHeight));
    if (content.current) observer.observe(content.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    const [page, listening] = [document.documentElement, new AbortController()];
    let lastTop = scrollY;
    const onScroll = (): void => {
      const isNear = page.scrollHeight - scrollY - innerHeight < NEAR_THE_END;
      if (isNear || scrollY < lastTop) isFollowing.current = isNear;
      lastTop = scrollY;
    };
    const onToggle = (): void => {
      isFollowing.current = false;
    };
    addEventListener("scroll", onScroll, { signal: listening.signal });
    content.current?.addEventListener(
      "click",
      ({ target }) => (target as Element).closest("summary") && onToggle(),
      { signal: listening.signal },
    );
    return () => listening.abort();
  }, []);
  const follow = (): void => {
    isFollowing.current = true;
    scrollTo(0, document.documentElement.scrollHeight);
  };
  return [content, follow];
}
