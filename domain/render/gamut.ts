import type { Picture } from '../projects/asset.ts';

/** From linear light in wider primaries to BT.709's, a row each for red, green and blue. */
export const TO_BT709: Record<NonNullable<Picture['primaries']>, number[][]> = {
  bt2020: [
    [1.6605, -0.5876, -0.0728],
    [-0.1246, 1.1329, -0.0083],
    [-0.0182, -0.1006, 1.1187],
  ],
  p3: [
    [1.2249, -0.2249, 0],
    [-0.0421, 1.0421, 0],
    [-0.0196, -0.0786, 1.0983],
  ],
};

// The sRGB curve and its inverse, which is how browsers show ordinary video.
const TO_LIGHT = 'maxval*if(lt(val/maxval,0.04045),val/maxval/12.92,pow((val/maxval+0.055)/1.055,2.4))';
const TO_SIGNAL = 'maxval*if(lt(val/maxval,0.0031308),val/maxval*12.92,1.055*pow(val/maxval,1/2.4)-0.055)';

const curve = (expression: string) => `lutrgb=${[...'rgb'].map((part) => `${part}='${expression}'`).join(':')}`;

/** The filters that bring 16-bit RGB to BT.709's primaries. A colour that BT.709 lacks is clipped. */
export function narrowGamut(primaries: keyof typeof TO_BT709): string[] {
  const weights = TO_BT709[primaries].flatMap((row, to) =>
    row.map((weight, from) => `${'rgb'[to]}${'rgb'[from]}=${weight}`),
  );
  return [curve(TO_LIGHT), `colorchannelmixer=${weights.join(':')}`, curve(TO_SIGNAL)];
}
