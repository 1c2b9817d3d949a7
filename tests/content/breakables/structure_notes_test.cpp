#include "content/breakables/structure_notes.h"

#include <gmock/gmock.h>

#include "tests/content/breakables/house.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(StructureNotes, GiveMassAnchorsAndTheMostLoadedBondOnceForInstancesThatStandAlike) {
    // At its root it has 3 rho g L^2 / h = 424 kPa.
    const auto overhang = [](std::string_view name, std::string_view keys) {
        return fmt::format("[[breakable]]\nname = '{}'\nshape.box = [2, 0.5, 0.4]\nfracture.pieces = 1\n{}\n", name,
                           keys);
    };
    const sim::Scene scene =
        Site::load("[preset.brick]\nstrength = 1e6\n" + overhang("first", "anchor = 'right'\nposition = [0, 5, 0]") +
                   overhang("second", "anchor = 'right'\nposition = [0, 9, 0]\nrotation = [0, 30, 0]") +
                   overhang("loose", "anchor = 'none'\nposition = [9, 5, 0]"));
    EXPECT_THAT(
        structure_notes(sim::World(scene)),
        ElementsAre(StartsWith("first and 1 more like it: 720 kg, anchored by its right over 0.2 m^2; 42% of its "
                               "strength in tension between group 1 and the world, at [-1.00, 5.00, "),
                    "first, second: the anchored right side touches nothing, so it is fixed to the world"));
}

TEST(StructureNotes, GiveOneLineToEntitiesThatAreBondedTogether) {
    const Site site(house_of_entities(1, 4));
    EXPECT_THAT(structure_notes(site.world),
                ElementsAre(AllOf(HasSubstr("floor0"), HasSubstr("north0"), HasSubstr("bonded together: 11"))));
}

}  // namespace
}  // namespace crumple::content
