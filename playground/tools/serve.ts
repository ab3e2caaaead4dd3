// Serves the site until it is interrupted, on the port that is given or else on a free one.

import { serve } from "./site";

const { url } = await serve(Number(process.argv[2] ?? 0));
console.log(`The playground is at ${url}`);
