import { clamp } from '../numbers.ts';
import { TO_BT709 } from './gamut.ts';

type HdrTransfer = 'pq' | 'hlg';
type Rgb = number[];

const STEPS = 33;
/** ITU-R BT.2408 puts paper white at 203 nits. */
const WHITE_NITS = 203;
/** Light up to this fraction of white passes unchanged. Brighter light is compressed into the rest of the range. */
const KNEE = 0.2;
/** The level that maps to full white. */
const PEAK_NITS = { hlg: 1000, pq: 2000 };
const BT2020_LUMA = [0.2627, 0.678, 0.0593];

const dot = (weights: number[], colour: Rgb) =>
  colour.reduce((sum, part, index) => sum + part * (weights[index] ?? 0), 0);

/** The EOTFs of ITU-R BT.2100, from signal to nits. HLG assumes a display of 1,000 nits. */
const NITS: Record<HdrTransfer, (signal: Rgb) => Rgb> = {
  pq: (signal) =>
    signal.map((part) => {
      const root = part ** (1 / 78.84375);
      return 10_000 * (Math.max(0, root - 0.8359375) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125);
    }),
  hlg(signal) {
    const sceneLight = signal.map((part) =>
      part <= 0.5 ? part ** 2 / 3 : (Math.exp((part - 0.55991073) / 0.17883277) + 0.28466892) / 12,
    );
    return sceneLight.map((part) => 1000 * dot(BT2020_LUMA, sceneLight) ** 0.2 * part);
  },
};

function toSdr(signal: Rgb, transfer: HdrTransfer): Rgb {
  const nits = NITS[transfer](signal);
  const light = TO_BT709.bt2020.map((row) => dot(row, nits) / WHITE_NITS);
  // All three are dimmed alike, so a highlight keeps its hue.
  const peak = Math.max(...light);
  const [over = 0, most = 1] = [peak, PEAK_NITS[transfer] / WHITE_NITS].map((level) => (level - KNEE) / (1 - KNEE));
  const compressed = Math.min(1, (over * (1 + over / most ** 2)) / (1 + over));
  const dimming = over > 0 ? (KNEE + (1 - KNEE) * compressed) / peak : 1;
  return light.map((part) => clamp(part * dimming, 0, 1) ** (1 / 2.4));
}

const tables = new Map<HdrTransfer, string>();

/** A `.cube` table from HDR to BT.709. Builds of ffmpeg differ in their tone mappers, but all can look up a table. */
export function toneMapTable(transfer: HdrTransfer): string {
  const row = (_: unknown, index: number) => {
    const signal = [1, STEPS, STEPS ** 2].map((stride) => (Math.floor(index / stride) % STEPS) / (STEPS - 1));
    return toSdr(signal, transfer)
      .map((part) => part.toFixed(4))
      .join(' ');
  };
  const table = tables.get(transfer) ?? `LUT_3D_SIZE ${STEPS}\n${Array.from({ length: STEPS ** 3 }, row).join('\n')}\n`;
  tables.set(transfer, table);
  return table;
}
