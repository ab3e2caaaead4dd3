-- Edits the project of nvim.rs through Neovim's own commands. Any failure ends it with an error.

---@param what string
---@param test fun(): any
local function await(what, test)
  if not vim.wait(60000, test, 10) then
    error(what .. " never came; the diagnostics are " .. vim.inspect(vim.diagnostic.get()))
  end
end

---@param file string
---@return integer buffer
local function edit(file)
  vim.cmd.edit(file)
  await("the server", function()
    return vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
  return vim.api.nvim_get_current_buf()
end

---@param keys string
local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

---@param buffer integer
---@param text string
local function await_text(buffer, text)
  await(text, function()
    return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n"):find(text, 1, true)
  end)
end

---@param buffer integer
---@param text string
---@return vim.Diagnostic
local function await_diagnostic(buffer, text)
  await(text, function()
    local first = vim.diagnostic.get(buffer)[1]
    return first and first.message:find(text, 1, true)
  end)
  return vim.diagnostic.get(buffer)[1]
end

local function await_no_diagnostics()
  await("a clean project", function()
    return #vim.diagnostic.get() == 0
  end)
end

-- The definition lies in another file. Neovim's columns count bytes.
local main = edit("main.dl")
press("2Gfr")
vim.lsp.buf.definition()
await("the definition", function()
  return vim.api.nvim_get_current_buf() ~= main
end)
assert(vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 2, 12 }))
local map = edit("parts/map.dl")

-- Typing in that, unsaved, troubles the file that includes it.
press("ggcG% Nothing yet.<Esc>")
local undefined = await_diagnostic(main, "nothing defines `room/2`")
assert(undefined.lnum == 1 and undefined.col == #"lit('🐉', R) :- ", vim.inspect(undefined))
press("u")
await_no_diagnostics()

press("Gobig( R ):-rom(R, <Esc>")
await_diagnostic(map, "expected")
press("A3).<Esc>")
await_diagnostic(map, "did you mean `room/2`")
vim.lsp.buf.code_action({ apply = true })
await_text(map, ":-room(R, 3).")
await_no_diagnostics()

press("0f3")
local position = vim.lsp.util.make_position_params(0, "utf-16")
local offers = vim.lsp.buf_request_sync(map, "textDocument/completion", position, 60000)
local column = assert(offers)[1].result[2]
assert(column.label == "size", vim.inspect(column))
press("i" .. column.insertText .. "<Esc>")
vim.lsp.buf.format({ timeout_ms = 60000 })
await_text(map, "big(R) :- room(R, size: 3).")

press("G0fr")
vim.lsp.buf.hover()
await("the hover", function()
  return vim.b[map].lsp_floating_preview
end)
local shown = vim.api.nvim_win_get_buf(vim.b[map].lsp_floating_preview)
for _, text in ipairs({ "room(name, size: int)", "Where one can stand.", "room(hall, 3)." }) do
  await_text(shown, text)
end

---@type table[]?
local references
vim.lsp.buf.references(nil, {
  on_list = function(list)
    references = list.items
  end,
})
await("the references", function()
  return references
end)
assert(#references == 5, vim.inspect(references))

vim.lsp.buf.rename("cave")
await_text(main, "cave")
vim.cmd.wall()
await_no_diagnostics()
