import type { ComponentProps, ReactNode } from "react";

/** A link that someone else wrote. Unless it is a web or mail address, it is only its text. */
export function Outside({
  href,
  children,
  ...rest
}: Omit<ComponentProps<"a">, "href"> & { href: unknown }): ReactNode {
  if (typeof href !== "string" || !/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer" {...rest}>
      {children}
    </a>
  );
}
