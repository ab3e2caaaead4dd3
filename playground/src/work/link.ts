// A game in the fragment of a link, which no server is ever sent.

import { MOST_BYTES, type Project, readProject } from "../model";

const START = "#game=";

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export async function fragmentOf({ title, files, seats }: Project): Promise<string> {
  const json = new Blob([JSON.stringify({ title, files, seats })]);
  if (json.size > MOST_BYTES)
    throw new Error(`a link holds at most ${MOST_BYTES >> 20} MiB of text`);
  const packed = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return START + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Unpacks a piece at a time, so that a short link cannot fill the memory. */
export async function readFragment(fragment: string): Promise<Project> {
  if (!fragment.startsWith(START)) throw new Error("it holds no game");
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller) {
      size += piece.length;
      if (size > MOST_BYTES) throw new Error("too large");
      controller.enqueue(piece);
    },
  });
  let data: unknown;
  try {
    const bytes = fromBase64(
      fragment.slice(START.length).replaceAll("-", "+").replaceAll("_", "/"),
    );
    const pieces = Array.from({ length: Math.ceil(bytes.length / 1024) }, (_, at) =>
      bytes.subarray(at * 1024, (at + 1) * 1024),
    );
    const source = new ReadableStream<BufferSource>({
      start(controller) {
        for (const piece of pieces) controller.enqueue(piece);
        controller.close();
      },
    });
    const unpacked = source.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
    data = await new Response(unpacked).json();
  } catch {
    const tooLarge = `it unpacks to more than ${MOST_BYTES >> 20} MiB`;
    throw new Error(size > MOST_BYTES ? tooLarge : "it is damaged, or was cut short");
  }
  return readProject(data);
}
