// Settings are written to files that are committed, so secrets are taken out of them first. Doing so twice changes nothing.
import { hash } from 'node:crypto'
import { isRecord } from '../base/errors.ts'

/** It is the same for every value, so that a new key leaves a recording fresh. */
export const HIDDEN = '[secret]'

/** As in `api_key` or `hfToken`, and not `eos_token`, `tokenizer` or the `key` of a KV cache. */
const SECRET_NAME =
  /(api|access|secret|private|auth|licen[cs]e|subscription|signing)[-_]?key|secret|passw(or)?d|passphrase|authorization|^auth$|credential|cookie|(^|api|access|auth|hf|hub|bearer|session|refresh|security)[-_]?token$/i

/** A shorter value is too likely to be in other text by chance. */
const MIN_LENGTH = 8
const MIN_NAMED_LENGTH = 4

/** Hides the texts under a secret's name, the credentials in a URL, and each of `known` wherever it stands. */
export function withoutSecrets<T>(settings: T, known: (string | undefined)[] = []): T {
  const values = known.flatMap((one) => (one && one.trim().length >= MIN_LENGTH ? one.trim() : []))
  return mapTexts(settings, (text, names) => {
    if (names.some((name) => SECRET_NAME.test(name))) return HIDDEN
    const bare = text
      .replace(/(?<=:\/\/)[^/\s@]+(?=@)/g, HIDDEN)
      .replace(/(?<=:\/\/\S+\/)(sk-|hf_)[\w-]{20,}/g, HIDDEN)
      .replace(/(?<=[?&]([\w-]+)=)[^&\s]+/g, (value, name: string) => (isSecretMember(name) ? HIDDEN : value))
    return values.reduce((rest, value) => rest.replaceAll(value, HIDDEN), bare)
  })
}

const isSecretMember = (name: string): boolean =>
  SECRET_NAME.test(name) || /(^|[-_])(key|token|sig(nature)?)$/i.test(name)

/** A server may want a secret under any name, so of a request's texts only a short word is kept as it is. */
export function withoutBodySecrets<T>(body: T, apiKey?: string): T {
  return mapTexts(withoutSecrets(body, [apiKey]), (text, names) => {
    if (text.includes(HIDDEN) || isSecretMember(names.at(-1) ?? '')) return HIDDEN
    return /^([a-z]{0,8}|sha256 [\da-f]{12})$/.test(text) ? text : `sha256 ${hash('sha256', text).slice(0, 12)}`
  })
}

/** The texts of a request's body that a server must not be quoted as repeating. */
export function bodySecrets(body: unknown): string[] {
  const secrets: string[] = []
  mapTexts(body, (text, names) => {
    const isNamed = names.some((name) => SECRET_NAME.test(name)) || isSecretMember(names.at(-1) ?? '')
    if (text.length >= (isNamed ? MIN_NAMED_LENGTH : MIN_LENGTH) && (isNamed || /\d/.test(text)))
      secrets.push(text, text.replace(/^(Bearer|Basic) /i, ''))
    return text
  })
  return secrets
}

/** Every value that was given to a program, but for switches such as `1` or `cpu`, and the secrets that it inherits. */
export function envSecrets(given: Record<string, string> = {}): string[] {
  const inherited = Object.entries(process.env).filter(
    ([name, value = '']) => isSecretMember(name) && value.length >= MIN_LENGTH,
  )
  return [...Object.entries(given), ...inherited].flatMap(([name, value = '']) =>
    value.trim().length >= (isSecretMember(name) ? MIN_NAMED_LENGTH : MIN_LENGTH) ? value.trim() : [],
  )
}

/** `names` are those of the members that lead to a text. */
function mapTexts<T>(value: T, change: (text: string, names: string[]) => string, names: string[] = []): T {
  if (typeof value === 'string') return change(value, names) as T
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change, names)) as T
  if (!isRecord(value) || value instanceof Map) return value
  if (typeof value.toJSON === 'function') return mapTexts(value.toJSON() as T, change, names)
  const members = Object.entries(value).map(([name, member]) => [name, mapTexts(member, change, [...names, name])])
  return Object.fromEntries(members) as T
}
