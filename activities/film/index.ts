import { directFilm, reviewBoard } from './board.ts';
import { checkTake, noteMiss, scoreTake } from './critic.ts';
import { finishFilm, frameOwnPhoto, wrapShot } from './cutting.ts';
import { rewriteHeldShots } from './steer.ts';
import { nextTurn, reserveTake, shotsToMake } from './turns.ts';

export const FILM_ACTIVITIES = {
  ...{ directFilm, reviewBoard, shotsToMake, rewriteHeldShots },
  ...{ nextTurn, reserveTake, checkTake, scoreTake, noteMiss },
  ...{ frameOwnPhoto, wrapShot, finishFilm },
};
