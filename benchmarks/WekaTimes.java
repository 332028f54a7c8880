import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import java.util.Scanner;
import weka.classifiers.Classifier;
import weka.classifiers.CostMatrix;
import weka.classifiers.meta.Bagging;
import weka.classifiers.meta.CostSensitiveClassifier;
import weka.classifiers.meta.MetaCost;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Answers lines of "task TAB train.arff TAB test.arff" with CPU seconds, on one JVM that stays warm. */
public class WekaTimes {
    static final Random RANDOM = new Random(0);

    /** The working thread's alone: Weka is not charged for garbage collection or compilation. */
    static double cpu() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    }

    static Instances read(String path) throws Exception {
        try (FileReader reader = new FileReader(path)) {
            Instances rows = new Instances(reader);
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }

    static double medianFit(Instances train) throws Exception {
        double[] seconds = new double[15];
        for (int i = 0; i < seconds.length; i++) {
            double start = cpu();
            new J48().buildClassifier(train);
            seconds[i] = cpu() - start;
        }
        Arrays.sort(seconds);
        return seconds[seconds.length / 2];
    }

    static double metaCostAndBagCost(Instances train, Instances test) throws Exception {
        CostMatrix costs = new CostMatrix(train.numClasses());
        for (int i = 0; i < costs.size(); i++)
            for (int j = 0; j < costs.size(); j++)
                costs.setElement(i, j, RANDOM.nextDouble() * (i == j ? 1000 : 10000));
        MetaCost metaCost = new MetaCost();
        metaCost.setClassifier(new J48());
        metaCost.setNumIterations(50);
        metaCost.setCostMatrix(costs);
        Bagging bagging = new Bagging();
        bagging.setClassifier(new J48());
        bagging.setNumIterations(50);
        CostSensitiveClassifier bagCost = new CostSensitiveClassifier();
        bagCost.setClassifier(bagging);
        bagCost.setMinimizeExpectedCost(true);
        bagCost.setCostMatrix(costs);

        double start = cpu();
        for (Classifier method : new Classifier[] {metaCost, bagCost}) {
            method.buildClassifier(train);
            for (int i = 0; i < test.numInstances(); i++) method.classifyInstance(test.instance(i));
        }
        return cpu() - start;
    }

    public static void main(String[] arguments) throws Exception {
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
            String[] words = input.nextLine().split("\t");
            Instances train = read(words[1]), test = read(words[2]);
            System.out.println(words[0].equals("fit") ? medianFit(train) : metaCostAndBagCost(train, test));
        }
    }
}
