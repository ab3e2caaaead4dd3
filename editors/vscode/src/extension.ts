// Starts `ludolog lsp`, and starts it anew when the setting for its path changes.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const SETTING = "ludolog.path";

let client: LanguageClient | undefined;
/** The last start, which the next one waits for. */
let starting = Promise.resolve();

async function stop(): Promise<void> {
  // A client whose server never started refuses to be stopped.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function offerSetting(command: string): Promise<void> {
  const message = `Cannot run "${command} lsp". Install ludolog, or set ${SETTING}.`;
  if (await window.showErrorMessage(message, "Open the setting")) {
    await commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}

async function start(): Promise<void> {
  await stop();
  const command = workspace.getConfiguration().get<string>(SETTING) || "ludolog";
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "ludolog" }));
  client = new LanguageClient("ludolog", { command, args: ["lsp"] }, { documentSelector });
  await client.start().catch(() => void offerSetting(command));
}

/** VS Code calls this when it first opens a rule file. */
export function activate(context: ExtensionContext): Promise<void> {
  const listener = workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration(SETTING)) {
      starting = starting.then(start);
    }
  });
  context.subscriptions.push(listener);
  starting = start();
  return starting;
}

/** VS Code calls this when it closes. */
export function deactivate(): Promise<void> {
  return starting.then(stop);
}
