import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fileTools } from "../../examples/shared/file-tools.ts";

function setUp() {
  const scratch = mkdtempSync(join(tmpdir(), "goalpost-tools-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const [root, outside] = [join(scratch, "app"), join(scratch, "app-next-door")];
  for (const folder of [root, outside]) mkdirSync(folder);
  writeFileSync(join(root, "a.txt"), "one\nTwo\ntwo\n");
  writeFileSync(join(outside, "private.txt"), "two");
  symlinkSync(outside, join(root, "door"));
  symlinkSync(join(outside, "private.txt"), join(root, "window"));
  symlinkSync(join(outside, "new.txt"), join(root, "dangling"));
  return { root, outside, tools: fileTools(root) };
}

test("the file tools write, edit, read, list and search", async () => {
  const { tools } = setUp();
  await tools.write.execute({ path: "..deep/er/b.txt", content: "\ufefftwo $1" });
  await tools.edit.execute({ path: "..deep/er/b.txt", find: "$1", replace: "$&" });
  expect(await tools.read.execute({ path: "..deep/er/b.txt" })).toBe("\ufefftwo $&");
  expect(await tools.list.execute({})).toBe("..deep/er/b.txt\na.txt");
  expect(await tools.search.execute({ text: "TWO" })).toBe("..deep/er/b.txt:1: two $&\na.txt:2: Two\na.txt:3: two");
});

test("an edit that is ambiguous, or would damage a file, changes nothing", async () => {
  const { tools, root } = setUp();
  writeFileSync(join(root, "latin1.txt"), Buffer.from("caf\xe9", "latin1"));
  await expect(tools.edit.execute({ path: "a.txt", find: "wo", replace: "" })).rejects.toThrow("occurs 2 times");
  await expect(tools.edit.execute({ path: "latin1.txt", find: "c", replace: "" })).rejects.toThrow("utf-8");
  expect(readFileSync(join(root, "latin1.txt"), "latin1")).toBe("caf\xe9");
});

test("no path or link leads out of the folder", async () => {
  const { tools, outside } = setUp();
  const paths = ["../app-next-door/private.txt", join(outside, "private.txt"), "door/private.txt", "door/new.txt"];
  for (const path of [...paths, "window", "dangling", ".git/config"]) {
    for (const { execute } of Object.values(tools)) {
      const input = { path, content: "x", text: "two", find: "two", replace: "x" };
      await expect(execute(input)).rejects.toThrow(/outside the project|leads nowhere|belongs to git/);
    }
  }
  expect(readFileSync(join(outside, "private.txt"), "utf8")).toBe("two");
  expect(existsSync(join(outside, "new.txt"))).toBe(false);
});
