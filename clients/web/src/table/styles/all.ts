import art from "../../art/art.css";
import theme from "../../theme.css";
import cards from "./cards.css";
import dock from "./dock.css";
import motion from "./motion.css";
import notices from "./notices.css";
import panels from "./panels.css";
import phone from "./phone.css";
import room from "./room.css";
import seats from "./seats.css";
import sheets from "./sheets.css";
import watch from "./watch.css";

export const styles = [
  theme,
  art,
  room,
  cards,
  seats,
  dock,
  sheets,
  panels,
  phone,
  watch,
  notices,
  motion,
];
