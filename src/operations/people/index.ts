import { listChanges } from "./audit.ts";
import { changePassword, getSession, setUp, signIn, signOut } from "./sessions.ts";
import { createToken, listTokens, revokeToken } from "./tokens.ts";
import { addUser, listUsers, removeUser, updateUser } from "./users.ts";

export const peopleOperations = [
  getSession,
  signIn,
  signOut,
  setUp,
  changePassword,
  listUsers,
  addUser,
  updateUser,
  removeUser,
  listTokens,
  createToken,
  revokeToken,
  listChanges,
];
