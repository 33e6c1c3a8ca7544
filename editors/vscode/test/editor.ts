// Real VS Code, as code-server on loopback, in a headless Chromium, with gfxlint.vsix installed.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, type Page } from "playwright-core";
import which from "which";

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class Editor {
  private readonly home = fs.mkdtempSync(path.join(os.tmpdir(), "gfxlint-vscode-"));
  readonly project = path.join(this.home, "kernels");
  private server?: ChildProcess;
  private browser?: Browser;
  page!: Page;

  /** The workspace is a copy of test/project, and is not trusted. */
  async launch(program: string, workspaceSettings: object): Promise<void> {
    fs.cpSync("test/project", this.project, { recursive: true });
    writeJson(path.join(this.project, ".vscode/settings.json"), workspaceSettings);
    writeJson(path.join(this.home, "data/User/settings.json"), QUIET_SETTINGS);
    const url = await this.startServer(program);
    this.browser = await chromium.launch({ executablePath: await which("chromium") });
    this.page = await this.browser.newPage({ viewport: { width: 1100, height: 620 } });
    this.page.setDefaultTimeout(Number(process.env.TIMEOUT_SECONDS ?? 90) * 1000);
    await this.page.route(
      (address) => address.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await this.page.goto(`${url}?folder=${encodeURIComponent(this.project)}`);
  }

  private async startServer(program: string): Promise<string> {
    const env = {
      ...process.env,
      GFXLINT_NO_CACHE: "1",
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
      // Otherwise VS Code takes PATH from a login shell.
      VSCODE_CLI: "1",
      PATH: path.dirname(program) + path.delimiter + process.env.PATH,
    };
    const flags = [
      "--user-data-dir",
      path.join(this.home, "data"),
      "--extensions-dir",
      path.join(this.home, "extensions"),
      "--disable-telemetry",
      "--disable-update-check",
    ];
    execFileSync("code-server", [...flags, "--install-extension", path.resolve("gfxlint.vsix")], { env });
    const server = spawn(
      "code-server",
      [...flags, "--auth=none", "--bind-addr=127.0.0.1:0", "--disable-proxy"],
      {
        env,
        detached: true,
        stdio: ["ignore", "pipe", "inherit"],
      },
    );
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      const url = line.match(/listening on (http:\S+)/)?.[1];
      if (url) {
        server.stdout.resume();
        return url;
      }
    }
    throw new Error("code-server did not start");
  }

  async close(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      // The whole group, which holds the extension host and gfxlint.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.home, { recursive: true, maxRetries: 5 });
  }

  async open(file: string): Promise<void> {
    await this.page.locator(".explorer-folders-view").getByText(file, { exact: true }).click();
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
  }

  async command(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  async pick(label: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: `screenshots/${name}.png`, animations: "disabled" });
  }
}

export function writeJson(file: string, value: object): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}
