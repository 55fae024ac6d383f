import type { View } from '../../base/view.ts'
import { markup } from './markup.ts'
import { section, wholePage } from './page.ts'
import { drawSection } from './sections.ts'

/** A view as a page of its own, for what is no gate. */
export async function viewPage(
  { headline, pass }: { headline: string; pass: boolean },
  view: View,
  notes: string[],
): Promise<string> {
  const sections = await Promise.all(view.map(async (one) => one && drawSection(one)))
  const body = markup`<header class="${pass ? 'passed' : 'failed'}"><h1>${headline}</h1></header>
<section><div class="card">${sections}</div></section>
${section('Notes', notes)}
`
  return wholePage(headline, body)
}
