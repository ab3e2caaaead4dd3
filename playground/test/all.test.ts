// All tests run in one process, so that they share one browser.

import "./play";
import "./edit";
import "./keep";
import "./saved";
