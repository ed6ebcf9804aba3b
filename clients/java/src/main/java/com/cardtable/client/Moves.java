package com.cardtable.client;

import com.cardtable.v1.CardTableServiceGrpc;
import com.cardtable.v1.ClaimRedealRequest;
import com.cardtable.v1.DeclareContractRequest;
import com.cardtable.v1.InterruptRequest;
import com.cardtable.v1.Move;
import com.cardtable.v1.PassRequest;
import com.cardtable.v1.PlayRequest;
import com.cardtable.v1.RevealRequest;
import com.cardtable.v1.Table;

/** Turns one of a table's legal moves into its call. */
final class Moves {
  private Moves() {}

  static void make(CardTable client, Table table, Move move) throws InterruptedException {
    String id = table.getId();
    int turn = table.getTurnNumber();
    // A move out of turn stays legal while others pass, so it is tied to the deal.
    int deal = table.getDealNumber();
    switch (move.getKind()) {
      case MOVE_KIND_DECLARE_CONTRACT:
        DeclareContractRequest.Builder declare =
            DeclareContractRequest.newBuilder().setTableId(id).setTurnNumber(turn);
        declare.setContractValue(move.getContractValue());
        if (move.hasTrumpSuit()) {
          declare.setTrumpSuitValue(move.getTrumpSuitValue());
        }
        client.call(CardTableServiceGrpc.getDeclareContractMethod(), declare.build());
        break;
      case MOVE_KIND_PLAY:
        client.call(
            CardTableServiceGrpc.getPlayMethod(),
            PlayRequest.newBuilder()
                .setTableId(id)
                .setTurnNumber(turn)
                .addAllCards(move.getCardsList())
                .build());
        break;
      case MOVE_KIND_PASS:
        client.call(
            CardTableServiceGrpc.getPassMethod(),
            PassRequest.newBuilder().setTableId(id).setTurnNumber(turn).build());
        break;
      case MOVE_KIND_CLAIM_REDEAL:
        client.call(
            CardTableServiceGrpc.getClaimRedealMethod(),
            ClaimRedealRequest.newBuilder().setTableId(id).setTurnNumber(turn).build());
        break;
      case MOVE_KIND_INTERRUPT:
        client.call(
            CardTableServiceGrpc.getInterruptMethod(),
            InterruptRequest.newBuilder()
                .setTableId(id)
                .setDealNumber(deal)
                .addAllCards(move.getCardsList())
                .build());
        break;
      case MOVE_KIND_REVEAL:
        client.call(
            CardTableServiceGrpc.getRevealMethod(),
            RevealRequest.newBuilder().setTableId(id).setDealNumber(deal).build());
        break;
      default:
        throw CardTableException.invalid("move", "This client has no call for that kind of move");
    }
  }
}
