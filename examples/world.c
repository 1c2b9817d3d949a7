/* A world of your own, in C: build it, drive a car into a wall, and ask what is left. */
#include <crumple/world_c.h>
#include <stdio.h>

int main(void) {
    const crumple_body_table ground = {
        .name = "ground", .motion = "static", .shape.box = {100, 1, 100}, .position = {0, -0.5, 0}};
    const crumple_breakable_table wall = {
        .name = "wall", .material = "brick", .shape = &(crumple_shape){.box = {4, 2, 0.2}}, .position = {0, 1, 8}};
    const crumple_vehicle_table car = {.name = "car", .type = "sedan", .velocity = {0, 0, 15}};
    const crumple_scene_table scene = {.body = {&ground, 1}, .breakable = {&wall, 1}, .vehicle = {&car, 1}};

    char error[256];
    crumple_world* world = crumple_world_build(&scene, NULL, 1, error, sizeof error);
    if (world == NULL) {
        fprintf(stderr, "%s\n", error);
        return 2;
    }

    int breaks = 0;
    crumple_command_drive(world, &(crumple_drive_command){.target = "car", .throttle = 1});
    while (crumple_world_tick(world) < 60 && crumple_world_step(world)) {
        for (size_t i = 0; i < crumple_world_event_count(world); ++i) {
            const crumple_break_event* event = crumple_event_as_break(world, i);
            if (event != NULL && breaks++ == 0)
                printf("%s breaks the %s at tick %d\n", event->cause.by, event->entity, (int)event->tick);
        }
    }

    const double standing = crumple_world_inspect(world, "wall")->standing;
    printf("%d parts came off, and %.0f%% of it stands\n", breaks, 100 * standing);
    crumple_world_destroy(world);
    return breaks > 0 && standing < 1 ? 0 : 1;
}
