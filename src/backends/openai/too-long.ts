import { isRecord } from '../../base/errors.ts'

/** The statuses by which a server blames the request's content. */
const BAD_INPUT = [400, 413, 422]
const TOO_LONG = new RegExp(
  [
    'exceed\\w*.{0,40}context[ _](size|length|window|limit)',
    'context[ _](size|length|window|limit)[ _](is )?exceeded',
    'maximum (context|model) length',
    '(longer|larger|greater) than the (model|(max )?context)',
    'less than \\d+ tokens',
  ].join('|'),
  'i',
)
/** llama-server reports this as its own failure, with a 500. */
const TOO_LONG_TO_EMBED = /input\b.{0,30}is too large to process/
/** In Go, a request's "context" is its deadline. */
const OTHER_CAUSE = /deadline|timed?[ -]?out|cancel|out of memory/i

/** What a server says in an error's body. The rest of that may repeat the request, and so the user's own words. */
export function reasonIn(body: unknown): { said: string | undefined; code: unknown } {
  // Gemini wraps its error in a list.
  const outer = [body].flat().find(isRecord) ?? {}
  const { message, code, detail } = isRecord(outer.error) ? outer.error : outer
  const said = [message, outer.error, outer.message, detail].find((one) => typeof one === 'string')
  return { said, code }
}

/**
 * Whether an error says that the input is too long, which earns a skip. Any other is the server's fault, as is
 * llama-server's "Context size has been exceeded": that is a cache which other requests have filled.
 */
export function isTooLong(status: number, said: string, code: unknown): boolean {
  // An error inside a reply or a stream has a status of its own, or none.
  const stated = status < 300 ? Number(code) || 400 : status
  if (OTHER_CAUSE.test(said)) return false
  if (!BAD_INPUT.includes(stated)) return stated === 500 && TOO_LONG_TO_EMBED.test(said)
  return code === 'context_length_exceeded' || TOO_LONG.test(said) || TOO_LONG_TO_EMBED.test(said)
}
