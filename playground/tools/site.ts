// Serves `dist` to this computer only.

import { context } from "esbuild";

/** Port 0 is any free one. */
export async function serve(port: number): Promise<{ url: string; close: () => Promise<void> }> {
  const server = await context({ logLevel: "silent" });
  const bound = await server.serve({
    servedir: "dist",
    host: "127.0.0.1",
    port: port || undefined,
  });
  return { url: `http://127.0.0.1:${bound.port}/`, close: () => server.dispose() };
}
