// Where the app is. Each view's URL is the site's, then `w/` and a workspace's id, then the view's own path.

const root = new URL(document.baseURI);
// The service sends a relative base, which some browsers would work out again after each navigation.
document.querySelector("base")?.setAttribute("href", root.pathname);

export const siteUrl = (path = ""): string => root.href + path;
export const workspaceUrl = (id: string, view = "/"): string => siteUrl(`w/${id}${view}`);

const [, inPath, view] =
  /^(?:w\/([\w-]+))?\/?(.*)$/.exec(location.pathname.slice(root.pathname.length)) ?? [];

export const place = {
  /** The links that the service hands out name it in the query. */
  workspace: inPath ?? /[?&]workspace=([\w-]+)/.exec(location.search)?.[1],
  /** The one that the page opened on. */
  view: `/${view}`,
  basename: (): string => `${root.pathname}w/${place.workspace}`,
};
