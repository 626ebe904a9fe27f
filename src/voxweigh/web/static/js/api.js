// Requests to the server. Paths are relative, as the page's own address holds the token.

const STOPPED =
  "The workbench has stopped. All that was saved is safe. Start it again, and open the new address.";

export const url = (...parts) => ["api", ...parts.map(encodeURIComponent)].join("/");

export async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(
    () => null,
  );
  return answer(response?.status, await response?.text());
}

/** Send a file, telling `onProgress` the share that has gone. Gives null if `signal` aborts it. */
export async function upload(method, path, file, { query, onProgress, signal } = {}) {
  const sending = new XMLHttpRequest(); // fetch() does not report an upload's progress.
  sending.open(method, `${path}?${new URLSearchParams({ name: file.name, ...query })}`);
  sending.upload.onprogress = (event) => onProgress?.(event.loaded / (event.total || 1));
  signal?.addEventListener("abort", () => sending.abort());
  await new Promise((resolve) => {
    sending.onloadend = resolve;
    sending.send(file);
  });
  if (signal?.aborted) return null;
  if (!sending.status)
    throw new Error(
      `${file.name}: could not be sent; check that it is a file, and that the workbench is running`,
    );
  return answer(sending.status, sending.responseText);
}

function answer(status, text) {
  if (!status || status === 403) throw new Error(STOPPED);
  if (status >= 500)
    throw new Error("voxweigh failed; please report it, with what the terminal shows");
  const body = JSON.parse(text);
  if (status < 400) return body;
  throw new Error(body.detail);
}
