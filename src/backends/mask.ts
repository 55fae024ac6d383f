// Keeps secrets out of what another program says, since its errors go into results and reports.

export type Mask = (text: string) => string

const NAMED_ENTITIES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
  '/': 'sol',
}
const SHORT_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' }

/** Finds each secret as it is, and as JSON, Python, a URL or HTML would escape it. */
export function maskOf(secrets: string[]): Mask {
  // The longest first, since one may hold another.
  const sorted = [...new Set(secrets.filter(Boolean))].sort((a, b) => b.length - a.length)
  if (sorted.length === 0) return (text) => text
  const pattern = new RegExp(
    sorted.map((secret) => Array.from(secret.slice(0, LONGEST), spellings).join('') + rest(secret)).join('|'),
    'g',
  )
  return (text) => text.replace(pattern, '***')
}

/** A pattern has a size limit, so a longer secret goes by its start and its length. */
const LONGEST = 2000
const rest = (secret: string): string => (secret.length > LONGEST ? `[^]{0,${secret.length - LONGEST}}` : '')

function spellings(character: string): string {
  if (/[A-Za-z\d]/.test(character)) return character
  const hex = (value: number, digits: number): string =>
    value
      .toString(16)
      .padStart(digits, '0')
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4))
  const point = character.codePointAt(0)!
  const literal = character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&')
  const forms = [
    `\\\\{0,3}${literal}`,
    units.map((unit) => `\\\\{1,2}u${unit}`).join(''),
    Array.from(Buffer.from(character), (byte) => `(?:%|\\\\x)${hex(byte, 2)}`).join(''),
    `&#(?:0*${point}|x0*${hex(point, 1)});`,
    NAMED_ENTITIES[character] && `&${NAMED_ENTITIES[character]};`,
    SHORT_ESCAPES[character] && `\\\\{1,2}${SHORT_ESCAPES[character]}`,
    character === ' ' && '\\+',
  ]
  return `(?:${forms.filter(Boolean).reverse().join('|')})`
}
