// Files to and from the service. `fetch` tells nothing of an upload's progress.

import { ApiError, errorOf, type Schemas, send } from "../api/client";
import { place, siteUrl } from "../api/site";

const unreachable = (): ApiError => new ApiError({ status: 0, code: "unreachable" });

export async function sendFile(
  file: File,
  options: Record<string, string>,
  onProgress: (share: number) => void,
): Promise<Schemas["ImportReport"]> {
  const request = new XMLHttpRequest();
  request.open("POST", siteUrl(`v1/imports/auto?${new URLSearchParams(options)}`));
  if (place.workspace) request.setRequestHeader("Excerpta-Workspace", place.workspace);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = () => reject(unreachable());
    request.send(file);
  });
  if (request.status === 200) return JSON.parse(request.responseText);
  const headers = { "Content-Type": request.getResponseHeader("Content-Type") ?? "" };
  throw await errorOf(new Response(request.responseText, { status: request.status, headers }));
}

/** A link could not name the workspace. */
export async function download(path: string): Promise<void> {
  const [name, content] = await send(new Request(siteUrl(path)))
    .then(async (answer) => [answer.headers.get("Content-Disposition") ?? "", await answer.blob()] as const)
    .catch((error: unknown) => {
      throw error instanceof ApiError ? error : unreachable();
    });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = decodeURIComponent(name.split("UTF-8''")[1] ?? "");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
