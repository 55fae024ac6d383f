// A kind names a case by its id. The gate adds what the case is, so that nobody has to count rows in a file.
import { basename } from 'node:path'
import type { RankInput } from '../../backends/backend.ts'
import { splitState, stateText } from '../../backends/state.ts'
import { MAX_MESSAGE_LINES, printable, shorten } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { type ChatRequest, textIn } from '../../kinds/reply/chat.ts'
import type { Task } from '../../tasks/task.ts'

/** The most characters of a text that a result keeps, and that a message shows. */
const [KEPT, SHOWN] = [500, 70]

/** A case's text, query or file name. Tensors and bytes that were given in code have none. */
export function textOf(task: Task, one: Case): string | undefined {
  const characters = Array.from(wholeText(task, one).slice(0, 2 * KEPT + 2))
  return (characters.length > KEPT ? `${characters.slice(0, KEPT - 1).join('')}…` : characters.join('')) || undefined
}

function wholeText(task: Task, { state, files }: Case): string {
  const { holds } = task
  if (holds === 'ranking') return (state as RankInput).query
  if (holds === 'chat') return textIn((state as ChatRequest).messages.at(-1)!)
  if (holds && holds !== 'text') return files?.[0] ?? ''
  const { state: text, images = [] } = splitState(state)
  const paths = images.flatMap((image) =>
    typeof image === 'string' && !image.startsWith('data:') ? basename(image) : [],
  )
  const names = (files ?? paths).join(', ')
  // An audio file's state is its whole path.
  if (files && images.length === 0) return names
  return [names, spell(text)].filter(Boolean).join(': ')
}

// A backend of the user's own may take any state, even one that is no JSON.
function spell(state: unknown): string {
  try {
    return stateText(state) ?? ''
  } catch {
    return ''
  }
}

interface NamedRow {
  suite: string
  index: number | string
  text?: string | undefined
}

/** A table cuts an id at this length, and a sentence at that. */
const CUTS = [40, 60]
const HEADER = /^ +(case|position) {2}/
const ENDS_ID = /[\s,.:;)/']|$/g

/** Puts each case's text at the end of the line that starts with its id, and lists others that it names as room allows. */
export function withTexts(message: string, rows: NamedRow[]): string {
  const texts = textsById(rows)
  const lines = shorten(message).split('\n')
  const leading = lines.map((line) => idAt(line, /^ *((on|case) )?/.exec(line)![0].length, texts))
  const shown = new Set<string>()
  const quoted = (id: string): string => `"${printable(texts.get(id)!, SHOWN)}"`

  const filled = lines.map((line, at) => {
    const isHeader = HEADER.test(line) && leading[at + 1] !== undefined
    if (!isHeader && leading[at] === undefined) return line
    const start = leading.findLastIndex((id, other) => other <= at && id === undefined)
    const end = leading.findIndex((id, other) => other > at && id === undefined)
    const block = lines.slice(HEADER.test(lines[start] ?? '') ? start : start + 1, end < 0 ? undefined : end)
    const padded = line.padEnd(Math.max(...block.map(({ length }) => length)))
    if (isHeader) return `${padded}  input`
    shown.add(leading[at]!)
    return `${padded}  ${quoted(leading[at]!)}`
  })

  const named = lines.flatMap((line) =>
    Array.from(line.matchAll(/(?<=^|[\s(])\S/g), ({ index }) => idAt(line, index, texts) ?? []).flat(),
  )
  const others = [...new Set(named)].filter((id) => !shown.has(id))
  const listed = others
    .slice(0, Math.max(0, MAX_MESSAGE_LINES - lines.length - 1))
    .map((id) => `  ${id} is ${quoted(id)}`)
  return [...filled, ...(listed.length > 0 ? ['', ...listed] : [])].join('\n')
}

/** By id as a message spells it. Ids that are the same once cut are left out, since the text might be another's. */
function textsById(rows: NamedRow[]): Map<string, string> {
  const texts = new Map<string, string>()
  const shared = new Set<string>()
  for (const { suite, index, text = '' } of rows) {
    const id = `${suite}/${index}`
    for (const spelled of /^[ -~]{0,40}$/.test(id) ? [id] : new Set(CUTS.map((cut) => printable(id, cut)))) {
      if (texts.has(spelled)) shared.add(spelled)
      texts.set(spelled, text)
    }
  }
  for (const [id, text] of texts) if (!text || shared.has(id)) texts.delete(id)
  return texts
}

/** The longest id that starts here. */
function idAt(line: string, start: number, texts: Map<string, string>): string | undefined {
  const rest = line.slice(start, start + 2 * CUTS[1]!)
  return Array.from(rest.matchAll(ENDS_ID), ({ index }) => rest.slice(0, index)).findLast((id) => texts.has(id))
}
