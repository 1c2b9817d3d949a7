#pragma once

#include <map>
#include <set>
#include <vector>

#include "client/prediction/forecast.h"
#include "client/prediction/piece_flight.h"
#include "client/prediction/shown_pose.h"
#include "protocol/replication/debris.h"

namespace crumple::client {

/// Shows what breaks in the Forecast, ahead of the server.
///
/// It works by group, since the server's pieces may be other than those foreseen. In the server's picture each group
/// has a **host**: the body that carries it there. A predicted piece takes its groups out of their host's record, and
/// shows them in a body of its own, or moves the host itself once that is just those groups. It splits wherever its
/// groups part company. In the end it glides to its host, whether that flew or stayed in the wall, and gives them back.
/// So each group is always in exactly one shown body.
class PredictedPieces {
public:
    struct Context {
        const Forecast& forecast;
        /// As of the newest change.
        const sim::Structure& structure;
        ShownScene& scene;
        const BorrowBody& borrow;
        sim::ForeseenDamage damage;
        double tick = 0;
        double seconds = 0;
        bool has_rewound = false;
    };

    /// Once in each frame, when every host is where it would be shown.
    void show(const Context& context);
    /// The server's bodies for the newest pieces. If the forecast goes on with them, they land where they should.
    std::vector<sim::BodyId> bodies_to_keep(const Forecast& forecast, const sim::Structure& structure) const;
    /// Makes the server's debris start from where its predicted piece is shown, if it has one.
    void hand_over(protocol::Debris& debris) const;

private:
    struct Piece {
        std::vector<sim::GroupIndex> groups;
        sim::Offset centre;
        PieceFlight flight;
        sim::BodyId host = sim::BodyId::kNone;
        /// Its own body in the scene, while it has one.
        sim::BodyId row = sim::BodyId::kNone;
        double age = 0;
        double seconds_coasted = 0;
    };
    struct Wreck {
        std::vector<Piece> pieces;
        /// Those that are shown open, though their hosts still carry them.
        std::map<sim::GroupIndex, sim::PaneRecord> panes;
        /// The hosts that are shown with fewer groups than they have.
        std::set<sim::BodyId> amended;
    };
    class Pass;

    std::map<sim::EntityId, Wreck> wrecks_;
    std::uint32_t rows_made_ = 0;
};

}  // namespace crumple::client
