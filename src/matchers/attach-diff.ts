import type { Verdict } from '../base/verdict.ts'
import type { MatcherContext } from './define-matcher.ts'

/** Attaches the diff only when the assertion fails: on GitHub, every annotation becomes a notice. */
export async function attachDiff(
  { task, isNot }: MatcherContext,
  {
    verdict,
    drawDiff,
  }: { verdict: Verdict & { diffImage?: string }; drawDiff?: (() => Promise<Uint8Array>) | undefined },
): Promise<Verdict> {
  if (!drawDiff) return verdict
  const { diffImage: _, ...withoutImage } = verdict
  if (isNot) return withoutImage
  // Inline, since a shard's report does not carry attached files.
  await task!.context.annotate('Reference, candidate and difference', {
    body: await drawDiff(),
    contentType: 'image/png',
  })
  return verdict
}
