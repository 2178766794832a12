import torch

from common.training.muon import Muon, orthogonalise, orthogonalise_together


def test_singular_values_come_near_one():
    torch.manual_seed(0)
    matrix = torch.randn(64, 20) * torch.logspace(0, -1.5, 20)
    assert ((torch.linalg.svdvals(orthogonalise(matrix)) - 1).abs() < 0.35).all()


def test_matrices_of_any_shapes_come_out_together_as_they_do_alone():
    torch.manual_seed(0)
    matrices = [torch.randn(64, 20), 100 * torch.randn(16, 90), torch.randn(33, 33)]
    alone = [orthogonalise(each) for each in matrices]
    torch.testing.assert_close(
        orthogonalise_together(matrices, torch.float32), alone, atol=1e-4, rtol=0
    )


def test_both_kinds_of_parameter_learn():
    torch.manual_seed(0)
    teacher, student = (torch.nn.Conv2d(4, 16, 3) for _ in range(2))
    optimizer = Muon(student, 0.003, 0, torch.float32)
    for _ in range(300):
        x = torch.randn(4, 4, 8, 8)
        optimizer.zero_grad()
        (student(x) - teacher(x)).square().mean().backward()
        optimizer.step()
    torch.testing.assert_close(student.state_dict(), teacher.state_dict(), atol=0.02, rtol=0)
